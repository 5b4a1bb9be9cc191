"""What chapter 19 says of its example and its exercises."""

from tests.prose import after, says


@after("read")
def the_example(X, y, native, new):
    says(f"It has {len(X)} handwritten digits")
    says("each given by eight positions of the pen", X.shape[1] == 2 * 8)
    digits = sorted(set(y[native]))
    says(f"The digits {digits[0]} to {digits[-1]} are native")
    says("A second file holds eight new rows", len(new.X) == 8)


@after("cell-016")
def the_comparison(mean, half_width, KEEP):
    reach = (mean + half_width)["natives kept"].min()
    says(f"every candidate keeps {KEEP:.0%} of the natives or more", reach > KEEP)
    rejected, learners = mean["foreign rejected"], ["global", "local", "novelty"]
    says(
        "(global and novelty) reject more of them than any that ignores them",
        rejected[["global", "novelty"]].min() > rejected.drop(learners).max(),
    )


@after("cell-028")
def the_choice(schema, winner, build, quick):
    plain = build("distance", 0.95, "other", C=1, gamma=1)
    inner = plain.cv, plain.classifier[-1].cv
    says(
        "holds ten that set the threshold, and each of those holds five",
        inner == (10, 5),
    )
    says("cuts the inner folds to three", quick(plain).cv == 3)
    says("In the example, novelty rejection is recommended", schema == "novelty")
    says("no candidate is clearly better than its defaults", winner == "defaults")


@after("cell-048")
def the_winners_luck(exact):
    says(f"The report is nearly {exact:.0%}", exact < round(exact, 2))


@after("cell-054")
def the_rule_of_three(needed, limit):
    says(f"1% takes {needed} rows", limit < 0.01)


@after("cell-058")
def the_slips(found):
    worst = found.nsmallest(2, "margin")
    says("The two damaged rows head the list", set(worst.index) == {10, 100})
    named = found["strangest column"]
    says(
        "each with a damaged column named",
        named[10] == "alcohol" and named[100] in ("alcohol", "malic_acid"),
    )
    says("The mislabelled row is kept", found.verdict[150] == 2)


@after("cell-063")
def the_kinds_never_shown(caught, error):
    says("global rejection looks excellent", caught["shown"]["global"] > 0.95)
    low, high = (caught - error)["never shown"], (caught + error)["never shown"]
    says(
        "it falls far behind novelty rejection and the nearest neighbour",
        high["global"] + 0.2 < low[["novelty", "neighbour"]].min(),
    )

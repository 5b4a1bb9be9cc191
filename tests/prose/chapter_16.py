"""Chapter 16, Thresholds and guarantees."""

import numpy as np
from scipy import stats

from rejlib import class_rates
from rejlib.calibration.offsets import CLASS_LOSS_CAP
from tests.prose import after, says


@after("cell-004")
def training_scores(q, X, own_scores, fresh_scores, naive):
    says(f"cut off the lowest {1 - q:.0%}")
    says(f"Gaussian points with {X.shape[1]} features")
    says(f"keeps {np.mean(own_scores >= naive):.0%} of the {len(X)} training rows")
    says("keeps little more than half", 0.5 < np.mean(fresh_scores >= naive) < 0.6)
    floor = np.log(1 / len(X))
    says(f"here −{-floor:.1f}", own_scores.min() >= floor)


@after("cell-008")
def the_rows_that_it_takes(rank):
    first, second = (
        next(n for n in range(2000) if rank(n, q) >= 1) for q in (0.95, 0.999)
    )
    says(f"of 95% takes {first} calibration rows, and one of 99.9% takes {second}")
    says(f"Take $n = {first}$ first")
    says(f"with probability 1/{first + 1}, and so $S_{{(1)}}$")
    says(f"more than 5% unless $G \\ge {first}$")

    n = 50
    k = rank(n, 0.95)
    says(f"You have {n} calibration scores and ask for 95%")
    says(f"0.05 \\times {n + 1} \\rfloor = {k}$, so it is the second lowest", k == 2)
    says(f"keeps ${n + 1 - k}/{n + 1}$, or {1 - k / (n + 1):.1%}")
    says(f"The third lowest would keep {1 - (k + 1) / (n + 1):.1%}")

    n = 2000
    says(f"calibrated on {n:,} rows")
    says(f"0.05 / {n}}}$, or {100 * np.sqrt(0.95 * 0.05 / n):.1f} points")


@after("cell-011")
def the_beta_law(q, sizes, shares, laws, calibration, fresh_scores, t):
    says(f"over {len(shares[sizes[0]]):,} calibration sets")
    says(
        f"The mean is {q:.0%} for each of these sizes",
        all(abs(np.mean(kept) - q) < 0.005 for kept in shares.values()),
    )
    says(
        "Its standard deviation is close to",
        all(
            abs(np.std(kept) / np.sqrt(q * (1 - q) / n) - 1) < 0.15
            for n, kept in shares.items()
        ),
    )
    for n, words in [
        (sizes[2], "calibration rows, nine thresholds in ten keep"),
        (sizes[-1], "they keep"),
    ]:
        low, high = laws[n].interval(0.9)
        inside = np.mean([low < kept < high for kept in shares[n]])
        says(f"With {n} {words} between {low:.1%} and {high:.1%}", 0.86 < inside < 0.94)
    kept = np.mean(fresh_scores >= t)
    low, high = laws[len(calibration)].interval(0.9)
    says(f"a model that keeps {kept:.0%} does not contradict", low < kept < high)


@after("repeat-the-procedure")
def folds(q, trials, model):
    says(f"on {len(trials)} new training sets")
    half, two, five = (trials[name] / 100 for name in trials)
    says(f"half keeps {q:.0%} on average", abs(half.mean() - q) < 3 * half.sem())
    says("Five folds keep within half a point", abs(five.mean() - q) < 0.005)
    says("and vary less", five.std() < 0.85 * half.std())
    says("Two folds keep more", two.mean() > max(q, five.mean()) + 2 * two.sem())
    says("with ten folds by default", model.cv == 10)


@after("interpolate")
def duplicates(q, kept_apart, kept_together, kept_enlarged, refusal):
    says("The bias of the training scores is back", kept_apart < q - 0.1)
    says("The cure is to keep duplicates in one fold", abs(kept_together - q) < 0.03)
    says("bring the bias back too", kept_enlarged < q - 0.1)
    says("so it refuses the table", "SMOTE" in refusal)


@after("cell-021")
def ties(q, fresh_counted, t):
    with_ties, without = np.mean(fresh_counted >= t), np.mean(fresh_counted > t)
    says(f"No threshold keeps exactly {q:.0%}", without + 0.02 < q < with_ties - 0.02)
    says("Only the first rule meets the guarantee", without < q < with_ties)


@after("cell-026")
def real_data(q, real, splits, sd):
    says(f"five estimators for {q:.0%} on each of [five", real.shape == (5, 5))
    most_train = max(len(train.y) for train, _ in splits.values())
    most_test = max(len(test) for _, test in splits.values())
    says(f"train on at most {most_train} rows, and test on up to {most_test:,} other")
    says(f"The share kept by {real.size} single fits")
    strays = real.to_numpy() - q
    says(f"The points scatter round {q:.0%}", strays.min() < 0 < strays.max())
    says(f"The mean is within a point of {q:.0%}", abs(strays.mean()) < 0.01)
    says("most fits lie in their band", np.mean(abs(strays) < 2 * sd[:, None]) > 0.7)
    says("tend to stray together", strays.var(axis=1).mean() < 0.7 * strays.var())


@after("cell-036")
def the_curves(q, ranking, scores, native, errors, rejlib):
    def let_in(schema, share):
        return 1 - rejlib.foreign_sensitivity_at(native, scores[schema], share)

    says(f"The dots mark {q:.0%} of natives kept")
    bend = {}
    for schema in scores:
        early, late = np.diff([let_in(schema, share) for share in (0.8, 0.95, 0.999)])
        bend[schema] = (late / 0.049) / (early / 0.15)
    says(
        "keeping the last few natives lets in many foreign letters",
        min(bend["one-class"], bend["novelty"]) > 2.5,
    )
    says(
        "Distance rejection falls steadily, and has let most of them in by then",
        0.7 < bend["distance"] < 1.5 and let_in("distance", q) > 0.5,
    )
    says("diagonal, with novelty rejection highest", all(ranking.idxmax() == "novelty"))
    says("Distance rejection is the worst", all(ranking.idxmin() == "distance"))
    says(
        "lie much further apart than the areas",
        np.ptp(ranking["foreign rejected"]) > 2 * np.ptp(ranking["AUROC"]),
    )
    at_fifth = {name: c.y[np.argmax(c.x <= 0.2)] for name, c in errors.items()}
    says(
        "distance rejection now beats one-class rejection",
        at_fifth["distance"] < at_fifth["one-class"] - 0.015,
    )
    says(
        "The novelty score has something of both",
        at_fifth["novelty"] < at_fifth["one-class"] - 0.015,
    )
    unchecked = {name: c.y[-1] for name, c in errors.items()}
    says(
        "starts from a more accurate classifier",
        min(unchecked, key=unchecked.get) == "novelty",
    )


@after("cell-041")
def costs(c_native, c_wrong, c_foreign, cost, curve, foreign_shares):
    def cheapest(share, price=c_wrong):
        return curve.x[cost(share, price).argmin()]

    says(f"text costs {c_wrong / c_native:g} times as much", c_wrong == c_foreign)
    says(
        "advises keeping more natives",
        all(cheapest(share, 0) > cheapest(share) for share in foreign_shares),
    )
    rare, common = foreign_shares[0], foreign_shares[-1]
    few, many = (5 * round(20 * cheapest(share)) for share in (rare, common))
    says(
        f"With {rare:.0%} of the elements foreign, the cheapest threshold keeps "
        f"about {few}%"
    )
    says(f"with {common:.0%} it keeps about {many}%")
    excess = []
    for share in foreign_shares:
        true = cost(share, c_wrong)
        for guess in (share / 2, share * 2):
            excess.append(true[cost(guess, c_wrong).argmin()] / true.min())
    says("a rough estimate of $\\pi_F$ will do", max(excess) < 1.15)


@after("cell-047")
def the_wide_class(q, class_sizes, widths, answers, y3_fresh):
    first, second, small = class_sizes
    says(f"two classes of {first} rows and one of {small}", first == second)
    says("twice as wide as the others", widths.tolist() == [1, 1, 2])
    says(
        f"is {small / class_sizes.sum():.1%} of the rows, and the threshold may "
        f"reject {1 - q:.0%}"
    )
    plain, offset = (class_rates(y3_fresh, said).rejected for said in answers.values())
    says("Most of it is rejected", plain["wide"] > 0.6)
    says("almost none of the others", plain[["a", "b"]].max() < 0.02)
    says("every class is mostly kept", offset.max() < 0.2)
    says("worse for a small class, as here", offset["wide"] > 2 * (1 - q))
    says(
        f"Both rules keep about {q:.0%} of all natives",
        all(abs(np.mean(said != "foreign") - q) < 0.02 for said in answers.values()),
    )
    says(f"The factor {CLASS_LOSS_CAP} is a choice")
    says(f"5\\%$, for example, no class can lose more than {5 * CLASS_LOSS_CAP}%")
    says(f"much more than ${CLASS_LOSS_CAP}(1 - q)$")


@after("cell-054")
def new_speakers(q, vowels, foreign_vowels, turn, voices, by_speaker):
    speakers, kinds = len(by_speaker), len(set(vowels.y))
    times = len(vowels.y) // (speakers * kinds)
    says(f"each of {speakers} speakers says each vowel {times} times")
    new = len(set(vowels.speaker[turn == 0]))
    says(f"train on {speakers - new} speakers and test on the other {new}")
    says(f"leave {len(foreign_vowels)} of the {kinds} vowels out")
    says(f"We ask for {q:.0%}, and give no groups")
    says("it is far below the share asked for", by_speaker["no groups"].max() < 0.5)
    reach = np.mean(by_speaker["groups"] >= q)
    says(f"most speakers reach {q:.0%}, but not all", 0.5 < reach < 1)
    kept, caught = (voices[column] for column in voices)
    says("keeps under a tenth of the natives", kept["novelty", "no groups"] < 10)
    says("both estimators keep over 90%", kept[:, "groups"].min() > 90)
    says("they then keep most foreign vowels too", caught[:, "groups"].max() < 40)


@after("simulate-sources")
def few_sources(q, n_sources, rows_each, few, source, grouped_cut, new_scores):
    says(f"on {n_sources} sources of {rows_each} rows")
    says(f"and repeat {len(few)} times")
    ranks, bound = few.mean()
    says(
        f"keep about {ranks:.0f}%, and extrapolation raises that to about {bound:.0f}%"
    )
    says("one set of sources may keep far less", few["extrapolated"].min() < 75)

    rng = np.random.default_rng(0)

    def kept_of(pool):
        """Return the mean share kept, when each source is one score from `pool`."""
        cuts = [
            grouped_cut(rng.choice(pool, n_sources)[source], source)
            for _ in range(2000)
        ]
        return 1 - np.searchsorted(np.sort(pool), cuts).mean() / len(pool)

    says(
        "with the $c$ at which this equals $1 - q$",
        abs(kept_of(rng.random(9999)) - q) < 0.01,
    )
    says(
        "with these long-tailed scores even the average falls short",
        stats.skew(new_scores) < -0.3 and kept_of(new_scores) < q - 0.01,
    )


@after("cell-060")
def an_unlucky_set(n, k, asked, floor, by_beta, by_count):
    says(
        f"With $n = {n}$ and $q = {asked}$, how likely is a threshold that keeps "
        f"under {floor:.0%}"
    )
    says(
        f"lowest {1 - floor:.0%}, that is, when fewer than $k = {k}$",
        np.isclose(by_beta, by_count),
    )
    says(f"The threshold keeps under {floor:.0%} when")
    says("About one calibration set in ten", 0.09 < by_beta < 0.115)


@after("cell-065")
def a_score_that_grows(broken, X, deal):
    held_out, folded = broken.loc["held out"], broken.loc["out of fold"]
    says("the two agree exactly", held_out["sum"] == held_out["mean"])
    terms = np.sum(deal(len(X)) != 0)
    says(f"has {terms} terms in calibration and {len(X)} in use")
    says("a quarter further from zero", len(X) / terms == 1.25)
    says(
        "a great many natives are rejected", folded["sum"] < 0.6 < 0.9 < folded["mean"]
    )


@after("cell-071")
def the_area(pairs, ranking):
    says(
        "The AUROC is the probability that a random native outscores",
        abs(pairs - ranking.loc["novelty", "AUROC"]) < 1e-5,
    )


@after("cell-076")
def two_bells(mu, price, foreign_share, best, grid, risk):
    says(f"With $\\mu = {mu}$, $c_F = {price} c_N$ and $\\pi_F = {foreign_share}$")
    says("Then $t = \\mu/2 + (\\log r)/\\mu$", abs(best - grid[risk.argmin()]) < 1e-3)

"""Chapter 17, Classes that training never showed."""

from inspect import signature

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from rejlib.inputs.scaling import WIDE
from rejlib.schemas import novelty as schema
from rejlib.scores import cells, discriminant, hull, metric, second_opinion
from tests.prose import after, says

WRITTEN = ["letters", "optical digits", "pen digits"]
#: Normalised accuracy with six known classes: the means of the ten trials in
#: CSV_files/normal_NA.csv of github.com/pedrormjunior/ossvm-results, for the
#: classifiers evmO, ssvmO, pisvmO and wsvmO.
PUBLISHED = {
    "Extreme Value Machine": [88.877, 92.108, 89.376, 84.436],
    "Their open-set SVM": [84.756, 89.467, 94.407, 72.400],
    "SVM with probability of inclusion": [87.382, 87.238, 93.559, 67.490],
    "Weibull-calibrated SVM": [78.063, 90.752, 83.310, 59.029],
}


def default(function, name):
    return signature(function).parameters[name].default


@after("common-scale")
def the_running_example(train, first, native, miss_rate, KEEP, likeness):
    says(f"trains on {len(train.y)} images of the digits 0 to {train.y.max()}")
    says(f"where it keeps {KEEP:.0%} of the native test rows")
    says(f"Each dashed threshold keeps {KEEP:.0%}")
    best = min(first, key=lambda name: miss_rate(native, first[name]))
    says("The novelty score misses the fewest", best == "novelty")
    says("almost the same distances as plain division", likeness[0, 1] > 0.999)


@after("cell-008")
def the_hole(measures, pair):
    by_row, by_hull = (measure(pair) for measure in measures.values())
    says("must then keep the foreign row too", by_row[1] < by_row[0])
    says("leaves the foreign row out", by_hull[1] > 2 * by_hull[0])


@after("cell-014")
def the_metric(stretch, weight):
    says("stretched several times more than the rest", stretch[2] > 3 * stretch[32])
    says("none is dropped", stretch[-1] > stretch[0] / 30)
    by_column = weight.mean(axis=0)
    says("count least", by_column[[0, -1]].max() < by_column[1:-1].min())


@after("vote-accuracy")
def the_vote(named_rightly, thinned, train, rare):
    n_left = np.sum(train.y[thinned] == rare)
    says("down to five training rows", n_left == 5)
    rare_gain, other_gain = named_rightly.loc["vote"] - named_rightly.loc["nearest row"]
    says("names more of the rare digit's rows rightly", rare_gain > 0)
    says("costs the other digits under half a point", other_gain > -0.5)


@after("cell-018")
def the_constants_are_the_librarys(rebuild, learn_metric):
    most, locality = default(rebuild, "most"), default(rebuild, "locality")
    says(f"\\lceil {hull.NEIGHBOURS_PER_ROOT} \\sqrt")
    says(f"and at most {most}. More", most == hull.MOST_NEIGHBOURS)
    says(f"$\\lambda = {locality} \\, k$", locality == hull.LOCALITY)
    says(f"The factor {locality} is")
    says("under twice the squared distance", hull.CLOSE_SECOND == 2)
    says(f"small (under {most} rows")
    says(f"one hull of the {most} nearest rows")
    says(f"the higher locality {hull.VOTE_LOCALITY}", locality < hull.VOTE_LOCALITY)
    says(f"/ ({hull.RAREST} n)")
    says(f"We add {discriminant.SHRINKAGE} of the mean variance")
    says("half the natives' mean $d_F$", discriminant.FLOOR == 0.5)
    says(f"$R = \\min({hull.RIVALS}, M - 1)$")
    says("With fewer than six classes it counts less", hull.RIVALS + 1 == 6)
    floor, power = default(learn_metric, "floor"), default(learn_metric, "power")
    says(f"(e + {floor})", floor == metric.SLOPE_FLOOR)
    says(f"the floor of {floor}")
    says(f"the power $p = {metric.COLUMN_POWER}$")
    says(f"with $p = {power}$", power == metric.POWER)
    says("$1/\\gamma$ the rows' total variance", metric.SHARPNESS == 2)
    says(f"below which {hull.RIVAL_CAP:.0%} of the natives lie")
    weight, R = hull.CONTEXT_WEIGHT, hull.RIVALS
    others = -1 + weight * (R - 0.5 * R)
    says(f"-1 + {weight} \\, ({R} - {0.5 * R} + {2 * R})")
    says(f"\\log D = {others + 2 * weight * R:g} \\log D")
    says(f"the rivals' weight of {weight} is")
    says(f"the weight is above {-others / R:g}")
    says(f"whose weights add up to −{-others}")
    says(f"the slopes at {metric.SLOPE_ROWS} rows")
    says(f"from at most {metric.METRIC_ROWS:,}")
    says("more than two tails", cells.MARGIN == 2)
    says("the ten outermost intervals", cells.TAIL == 10)
    says(f"value that at least {cells.WALL_ROWS} rows share")
    says(f"If over {second_opinion.WORTH_TRYING:.0%} of them are misnamed")
    says("six standard deviations below", schema.IMPOSSIBLE_COST == 6)
    says("at least nine tenths", schema.IMPOSSIBLE_SHARE == 9)
    says(f"s + {schema.REJECTOR_COST:g} \\sigma")
    says(f"lowers at most {schema.MOST_LOWERED:.0%} of the natives")
    says(f"The {schema.REJECTOR_COST:g} and the {schema.MOST_LOWERED:.0%} are choices")
    says(f"row, of {WIDE} numbers or more")
    says("fewer neighbours, a larger", most > hull.MOST_WIDE_NEIGHBOURS)
    milder = locality < hull.WIDE_LOCALITY and power > metric.WIDE_POWER
    says("a larger penalty and a milder metric", milder)


@after("cell-018")
def the_score_with_few_classes_and_many(train, test, fit_novelty, rebuild, score):
    gaps = []
    for n_classes in (2, 4, 6):
        few = train.y < n_classes
        library = fit_novelty(train.X[few], train.y[few])
        V_new, V = (
            library.scaler_.transform(X) @ library.metric_
            for X in (test.X[:100], train.X[few])
        )
        parts = rebuild(V_new, V, train.y[few])
        by_hand = score(parts, cap=library.hulls_.cap_)
        gaps.append(np.median(np.abs(by_hand - library.score_samples(test.X[:100]))))
    formula = f"+ {hull.CONTEXT_WEIGHT} \\Bigl( R \\log m - 0.5 R \\log d_F"
    says(formula, max(gaps) < 0.001)


@after("equals-library")
def where_the_two_differ(gaps, by_hand, Z_new, Z_few, W_few, y_few, library):
    says(f"compare the two on {len(y_few)} training rows")
    D = euclidean_distances(Z_new @ W_few, Z_few @ W_few, squared=True)
    D[by_hand["named"][:, None] != y_few] = np.inf
    k = library.hulls_.n_neighbours_
    last, next_one = np.sort(D).T[k - 1 : k + 1]
    near_tie = next_one < 1.005 * last
    at_cap = by_hand["rivals"] > min(by_hand["cap"], library.hulls_.cap_)
    explained = near_tie | at_cap | (gaps > 1)
    says("The rest have a near tie", explained[gaps >= 0.01].all())


@after("leave-one-out")
def the_threshold(kept, KEEP):
    says("Training scores keep none", kept["training scores"] == 0)
    off = [abs(kept[name] - 100 * KEEP) for name in ("leave-one-out", "rejlib")]
    says(f"within two points of {KEEP:.0%}", max(off) < 2)


@after("impossible-cell")
def the_cells(caught, known):
    clean, inside, outside, _ = caught["rejected (%)"]
    says("a distance hardly notices", inside < clean + 5)
    says("Most forms have a capital gain of 0", known["capital_gain"].median() == 0)
    says("only the distance is at work, and it misses the slip", inside < clean + 1)
    says("At −1 all forms are rejected", outside == 100)
    says("the right column is blamed", caught["most blamed"].iloc[2] == "capital_gain")


@after("impossible-cell")
def steps_past_a_wall():
    rows = np.arange(12.0 * cells.WALL_ROWS)
    check = cells.NumberCheck(np.column_stack([5 * (rows % 6), 1 + rows % 12]))
    past = check.impossible(np.array([[-1.0, 13.0], [30.0, 13.0]]))
    short = check.impossible(np.array([[-0.5, 12.5], [29.0, 12.0]]))
    says("13 is no month", past[:, 1].all() and not short[:, 1].any())
    says(
        "the shortest interval, and at most 1 for a wall at 0",
        past[:, 0].all() and not short[:, 0].any(),
    )


@after("impossible-cell")
def wide_rows():
    column = 100 + np.arange(2.0 * cells.WALL_ROWS) % 2
    check = cells.NumberCheck(np.tile(column[:, None], WIDE))
    skipped = np.isinf(check.walls).all() and not check.positive.any()
    says("Wide rows skip the second and third rules", skipped)


@after("impossible-cell")
def a_positive_column():
    tail = np.arange(cells.TAIL + 2.0)[:, None] / cells.TAIL
    above, below = (cells.NumberCheck(tail + low).positive[0] for low in (0.34, 0.33))
    says("the lowest value is above a third of a tail", above and not below)


@after("impossible-cell")
def the_second_opinion(checker, known, census):
    y = census.y[: len(known)]
    fixed = schema.NoveltyRejection(threshold=0).fit(known, y)
    says("is not fitted if you fix the `threshold`", not fixed.hulls_.second_opinion_)
    later = slice(len(known), 2 * len(known))
    helped, alone = (
        np.mean(model.classify(census.X[later]) == census.y[later])
        for model in (checker, fixed)
    )
    says("near neighbours make poorly where classes overlap", helped > alone + 0.01)


@after("cell-032")
def the_comparison(SPLITS, TRAIN_ROWS, KEEP, splits, mean, paired):
    says(f"draw {SPLITS} splits")
    says(f"and trains on at most {TRAIN_ROWS} rows")
    n_native = len(np.unique(splits["pen digits", min(s for _, s in splits)][1]))
    says(f"makes about {n_native / 10:.0%} of the classes native")
    says("Six scores on six data sets", mean.shape == (6, 6))
    says(f"a threshold keeping {KEEP:.0%} of natives")
    speech = mean.loc[["spoken digits", "vowels"]].to_numpy()
    says("every score comes close to it", speech.min() > 100 * KEEP - 15)

    ratio, gap, peer = (
        paired[c] for c in ("ratio", "difference", "best standard score")
    )
    clear = gap.abs() > paired["±"]
    says(f"misses {ratio[WRITTEN].min():.1f} to {ratio[WRITTEN].max():.1f} times as")
    says("which is the best standard score there", set(peer[WRITTEN]) == {"neighbour"})
    small = clear["spoken digits"] and 0.9 < ratio["spoken digits"] < 1
    says("the gain is real but small", small)
    says("On the vowels the interval includes zero", not clear["vowels"])
    says("On the wines ours clearly loses", clear["wines"] and gap["wines"] > 0)
    says(
        f"misses {ratio['wines']:.1f} times as many rows as the Mahalanobis score",
        peer["wines"] == "mahalanobis",
    )
    labels = [y for (name, _), (_, y, _, _) in splits.items() if name == "wines"]
    two = all(len(set(y)) == 2 for y in labels)
    says(f"about {np.mean([len(y) for y in labels]):.0f} rows, in two classes", two)
    designed = [*WRITTEN, "spoken digits"]
    says("beats the standard scores on four", (clear & (gap < 0))[designed].all())
    says("and loses on the wines", clear["wines"] and gap["wines"] > 0)
    says("which did not, it ties", not clear["vowels"])


@after("published")
def the_published_results(known_six, accuracies, TRAIN_ROWS):
    for method, values in PUBLISHED.items():
        says(f"| {method} | " + " | ".join(f"{value:.1f}" for value in values))
    lead = known_six - np.max(list(PUBLISHED.values()), axis=0)
    says(f"on each set, by {lead.min():.0f} to {lead.max():.0f} points", lead.min() > 0)
    says("five choices of classes of our own", len(accuracies) == 5)
    says(f"and train on at most {TRAIN_ROWS} rows")


@after("cell-029")
def the_schemas(by_schema):
    taught = {"global", "local"}
    says(
        "the best on the seen classes",
        set(by_schema["seen"].nsmallest(2).index) == taught,
    )
    says(
        "the worst on the unseen ones",
        set(by_schema["unseen"].nlargest(2).index) == taught,
    )


@after("cell-040")
def the_ablation(damage, spread):
    rise, half = damage["damage"].unstack(), spread["damage"].unstack()
    helps = rise > half
    m = "no neighbours' $m$"
    most = rise.loc[WRITTEN].idxmax(axis=1)
    says("The hull does most on the three written sets", (most == "no hull").all())
    says("The metric clearly helps on the letters", helps.loc["letters", "no metric"])
    says("and $m$ on the spoken digits", helps.loc["spoken digits", m])
    others = rise.columns.drop(["no hull", "no metric", m])
    says("No other part is worth three points", rise[others].max(axis=None) < 3)
    includes_zero = (rise.abs() < half)[others]
    says("most of their intervals include zero", includes_zero.mean(axis=None) > 0.5)
    says("seem to hurt on the letters", rise.loc["letters", "no rivals"] < 0)
    says("On the wines no part helps", rise.loc["wines"].max() < 0.1)
    says(f"the hull seems to cost {-rise.loc['wines', 'no hull']:.0f} points")
    says(f"With {rise.size} intervals, expect about two", round(rise.size / 20) == 2)


@after("constants")
def the_constants(moved, changes):
    rise = moved["further misses (points)"].sort_values(ascending=False)
    says("We move three of them", len(changes) == 3)
    lowest = f"locality = {min(changes['locality'])}"
    says("The locality matters most: with too little", rise.index[0] == lowest)
    says("only five neighbours comes next", rise.index[1] == "most = 5")
    says("The other changes each cost under two points", rise.iloc[2:].max() < 2)


@after("seven-percent")
def the_foreign_rows(rejected, by_share):
    svm, alone, both = (row for _, row in rejected.iterrows())
    says("cuts out the strip that it was shown", svm["between"] > 80)
    says("keeps almost all the rest", svm[["random", "outside"]].max() < 10)
    says(
        "closes the region but keeps the strip",
        alone["outside"] == 100 and alone["between"] < 25,
    )
    says("Together they do both", both["outside"] == 100 and both["between"] > 70)
    says("gives up some of the SVM's skill", both["between"] < svm["between"])
    low, chosen, high = (label.split()[0] for label in by_share.index)
    few, some, many = (row.drop("natives") for _, row in by_share.iterrows())
    says(f'At {low} most of "between" passes', few["between"] < 50)
    says(f"At {high} the SVM takes over", many["random"] < 50)
    says(f"At {chosen} most of every group is rejected", some.min() > 50)


@after("cell-050")
def the_sensor(sensor):
    says(f"by about {sensor['novelty'] - sensor['nearest neighbour']:.0f} points")
    says(
        "the context is more to blame than the metric",
        sensor["no context"] < min(sensor["no metric"], sensor["novelty"]),
    )


@after("word-counts")
def the_word_counts(on_words, records, intents, vocabularies, n_intents):
    says("over ten splits", len(records) == len(vocabularies) * 10)
    says(f"with {len(intents)} native intents")
    most_spread = n_intents[vocabularies["less the common ones"]].max()
    says("occur in over ten intents", most_spread == 10)
    own, fewer, more = (on_words.loc[name] for name in vocabularies)
    lead = own["neighbour"] - own["probability"]
    says("can beat a plain distance by far", lead > 20)
    gain = own - fewer
    says("hardly helps the nearest neighbour", abs(gain["neighbour"]) < 3)
    says("and hurts our score", gain["novelty"] < -3)
    says(f"from {own['neighbour']:.0f}% to {more['neighbour']:.0f}% missed")
    says("the main fault of plain distance", more["neighbour"] < own["probability"])
    says("it improves too", more["probability"] < own["probability"])
    says(f"stays {more['neighbour'] - more['probability']:.0f} points ahead")
    says("level with it", abs(own["novelty"] - own["probability"]) < 3)
    says("behind once unknown words count", more["novelty"] > more["probability"] + 3)


@after("cell-060")
def the_first_two_exercises(between_two, beside_one, h_over_D):
    says(f"so $h = {between_two / 4:.3f} D$")
    says(f"gives $h = {beside_one / 4:.3f} D$")
    says(f"a factor of {beside_one / between_two:.0f}")
    says("The minimum is no larger", h_over_D.max() <= 1 + hull.LOCALITY)


@after("cell-068")
def the_last_two_exercises(sweep, growth):
    far = sweep["far row kept"].unstack()
    says("the far row is never kept", not far[True].any())
    says("once the weight is above 0.15", (far[False] == (far.index > 0.15)).all())
    uncapped = sweep["missed (%)"].unstack()[False]
    says("gives no warning of that", uncapped[0.4] <= uncapped[0.2])
    ratio = growth.loc["novelty"] / growth.loc["nearest neighbour"]
    says("Both improve", (np.diff(growth) < 0).all())
    says("the advantage grows", ratio.is_monotonic_decreasing)
    says(f"misses {ratio.iloc[0]:.1f} times as many rows as the nearest neighbour at")
    says(f"and {ratio.iloc[-1]:.1f} times as many at the end")
    cost = growth.loc["novelty"] - growth.loc["novelty without d"]
    says("$d_F$ does not help here", cost.min() > -0.5)
    says("with the most rows it costs about a point", round(cost.iloc[-1]) == 1)

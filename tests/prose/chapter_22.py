"""What chapter 22 says, against its live values."""

import numpy as np

from tests.prose import after, says

LOGITS = ["top probability", "maximum logit", "energy"]
DISTANCES = ["nearest neighbour", "Mahalanobis", "relative Mahalanobis"]
PLAIN = DISTANCES[:2]
NONE = 'not "none of these"'


def edge(grid):
    return np.concatenate([grid[0], grid[-1], grid[:, 0], grid[:, -1]])


@after("zoom")
def the_network_keeps_the_plane(view_kept):
    shares = list(view_kept.values())
    says("they take up less and less of the view", shares == sorted(shares))
    says("keeps over 95% of the plane", shares[-1] > 0.95)


@after("head")
def the_bank(accuracy, bank, intents, KNOWN):
    says(f"right on {accuracy:.0%} of the native test queries")
    says("knows ten of the banking intents", KNOWN == 10)
    d = intents.X.shape[1]
    says(f"A covariance of {d} features has about {round(d * (d + 1) // 2, -3):,} free")
    says(f"and we have {len(bank.X):,} rows")


@after("neighbours")
def the_neighbours(neighbours):
    distance = neighbours["distance"]
    says(
        "the far queries are far from everything",
        distance["far"].min() > max(1, distance.drop("far").max()),
    )
    query, nearest, gap = neighbours.loc["near"].iloc[0]
    says(f'"{query}" is about as close', gap < distance["native"].max() + 0.05)
    says("its neighbour asks *when*", nearest.startswith("when"))


@after("regions")
def the_regions(margins):
    says(
        "keep regions with no outer edge",
        all(np.mean(edge(margins[name]) > 0) > 0.8 for name in LOGITS),
    )
    says(
        "(bottom) keep closed regions round the data",
        all(edge(margins[name]).max() < 0 for name in DISTANCES),
    )


@after("experiment")
def the_standard_scores(means, results):
    near, far = means.loc["text", "near kept"], means.loc["text", "far kept"]
    clothes = means.loc["pictures", "near kept"]
    digits = means.loc["pictures", "far kept"]
    says(
        "every score keeps under 10% of the far queries, and over 20% of the near",
        far.max() < 10 and near.min() > 20,
    )
    says("even the best score keeps more than half", clothes.min() > 50)
    says(
        "On far inputs, plain distances beat logits",
        all(kept[PLAIN].max() < kept[LOGITS].min() for kept in (far, digits)),
    )
    says(
        f"keep under 3% of the far queries, against {far['top probability']:.0f}% for",
        far[PLAIN].max() < 3,
    )
    says(f"the top probability keeps {digits['top probability']:.0f}% of the digits")
    says("the Mahalanobis score keeps none", digits["Mahalanobis"] == 0)
    says(
        "distances keep over 40%, and the scores from logits about 30%",
        near[PLAIN].min() > 40 and (near[LOGITS] - 30).abs().max() < 3,
    )
    areas = means.loc["text", "near AUROC"][PLAIN + LOGITS]
    says("their AUROCs are all within two points", np.ptp(areas) < 2)
    says(
        "the scores from logits and the relative Mahalanobis score were better",
        near[[*LOGITS, DISTANCES[2]]].max() < near[PLAIN].min(),
    )
    plain, relative = DISTANCES[1:]
    says(f"score from {near[plain]:.0f}% to {near[relative]:.0f}%")
    says("It gives up some far queries in return", far[relative] > far[plain])
    says(
        "On near pictures it does not help, and in these six tasks the distances stay",
        clothes[plain] <= clothes[relative]
        and clothes[DISTANCES].max() < clothes[LOGITS].min(),
    )
    spread = results["near kept"].groupby(["data", "score"]).agg(np.ptp)
    says(
        "spread further than the means of all eight do",
        spread["text"].min() > np.ptp(near),
    )
    says("is the worst on near queries", near.idxmax() == "one-class SVM")
    says(
        "also has an AUROC over 99% on them, and still keeps more than half",
        means.loc[("pictures", plain), "far AUROC"] > 99 and clothes[plain] > 50,
    )


@after("experiment")
def novelty_among_them(means):
    text = means.loc["text", ["near kept", "far kept"]]
    pictures = means.loc["pictures", ["near kept", "far kept"]]
    says("it has the lowest mean for both", (text.idxmin() == "novelty").all())
    lead = text.loc["relative Mahalanobis"] - text.loc["novelty"]
    says("on the near ones is only a few points", lead["near kept"] < 5)
    lag = pictures.loc["novelty"] - pictures.loc["Mahalanobis"]
    says("the standard Mahalanobis score beats it, for both", lag.min() > 0)
    says("but by under three points", lag.max() < 3)


@after("pictures")
def the_pictures(pairs, clothes):
    foreign, nearest = (set(clothes.y[rows]) for rows in pairs.values())
    says(
        "These are sneakers and ankle boots",
        (foreign, nearest) == ({"sneaker"}, {"ankle boot"}),
    )


@after("deploy")
def the_assistant(answered, bank, held_out, KEEP):
    native, near, far = (
        answered[bank.kind == kind].mean() for kind in ("native", "near", "far")
    )
    n = held_out.sum()
    says(
        f"answers {native:.0%} of the native queries. We asked for {KEEP:.0%}, "
        f"and with {n} calibration rows that is within luck",
        abs(native - KEEP) < 2 * np.sqrt(KEEP * (1 - KEEP) / n),
    )
    says(f"answers {far:.0%} of the far queries and {near:.0%} of the near ones")


@after("benchmark-run")
def the_benchmark(beside, published, runs, intents, DRAWS):
    ours, best = beside.drop(published.index), published.loc["DA-ADB (published)"]
    says("beats all three of ours in every column", (best > ours.max()).all())
    says("is the best with 25% of the intents", (ours[25].idxmax() == "novelty").all())
    says(
        "relative Mahalanobis score beats it with 75% known",
        (ours.loc["relative Mahalanobis", 75] > ours.loc["novelty", 75]).all(),
    )
    says(
        "within four points of DA-ADB's macro F1 at every share",
        (best - ours.max()).xs("F1", level=1).max() < 4,
    )
    says(
        "far exceed the published MSP at 25%",
        (ours[25].min() - published[25].iloc[0]).min() > 20,
    )
    accuracy = runs[runs.measure == "accuracy"].groupby(["method", "known (%)"]).value
    says(
        f"two draws differ by up to {accuracy.agg(np.ptp).max():.0f} points", DRAWS == 2
    )
    n = np.sum(intents.split == "test")
    few, many = round(150 * 0.25), round(150 * 0.75)
    says(f"Between {1 - 30 * many / n:.0%} and {1 - 30 * few / n:.0%} of these test")
    says(f"There are {few} known intents with 30 test queries each")
    says(f"so {30 * few:,} of our {n:,} test queries are native")
    says(
        f"right on the other {1 - 30 * few / n:.0%}, which beats the published MSP",
        100 * (1 - 30 * few / n) > published[25, "accuracy"].iloc[0],
    )
    says(f"only one class of {few + 1}")


@after("model-scores")
def the_language_model(
    says_none, asked, model_table, right, rival_right, test_natives, banking
):
    far, near = says_none[asked == "far"].mean(), says_none[asked == "near"].mean()
    says(f"We put {len(asked)} queries")
    says(f"for {far:.0%} of the far queries, and for under 1% of the near", near < 0.01)
    own = model_table.drop("trained head, energy")
    missed, areas = own.filter(like="kept"), own.filter(like="AUROC")
    says("The best of the model's four scores is", (missed.idxmin() == NONE).all())
    caught = 100 - own.loc[NONE, "far kept"]
    says(f"caught {far:.0%} of the far queries on its own catches {caught:.0f}%")
    says("The top probability is the worst", (missed.idxmax() == LOGITS[0]).all())
    accuracy, rival = right[test_natives].mean(), rival_right[test_natives].mean()
    says(
        f"{rival:.0%} against {accuracy:.0%}, and has the higher AUROC on both",
        (model_table.iloc[-1][areas.columns] > areas.max()).all(),
    )
    says(
        "at this threshold it keeps more of the far ones",
        model_table["far kept"].iloc[-1] > own.loc[NONE, "far kept"],
    )
    says(f"It had {banking.sum():,} labelled examples")
    says(f"wrong on {1 - accuracy:.0%} of the natives")


@after("model-errors")
def the_mistakes(curves):
    def mean_error(name):
        x, y = curves[name].x, curves[name].y
        rising = np.argsort(x)
        return np.interp(np.linspace(0, 0.8, 81), x[rising], y[rising]).mean()

    order = sorted(curves, key=mean_error)
    says(
        'find the mistakes best, and "none of these" worst',
        set(order[:2]) == set(LOGITS[:2]) and order[-1] == NONE,
    )


@after("model-rule")
def the_two_tests(outcomes):
    own, first, both = outcomes["error on natives"]
    says(
        "turns away most of the far queries, and hardly changes the error",
        outcomes.loc["in scope", "far answered"] < 50 and abs(own - first) < 2,
    )
    says(f"cuts that error from {first:.0f}% to {both:.0f}%")
    says(f"answering only {outcomes.loc['and sure', 'native answered']:.0f}% of the")


@after("shift")
def the_shift(shift):
    says(f"from the training rows keeps {shift['training rows']:.0%}")
    says(f"from the validation queries keeps {shift['validation']:.0%}")


@after("slopes")
def the_slopes(agree):
    says("The prediction is right on every ray", agree.all())


@after("two-shrinkages")
def shrinking_twice(shrunk, bank, ledoit_wolf):
    says("whose AUROC falls below 10%", shrunk.loc["twice", "far AUROC"] < 10)
    means = {label: bank.X[bank.y == label].mean(axis=0) for label in bank.known}
    residuals = bank.X - [means[label] for label in bank.y]
    within, background = (
        np.linalg.eigvalsh(ledoit_wolf(rows)[0])[0] for rows in (residuals, bank.X)
    )
    says("here the background gets less", background < within)


@after("other-features")
def counts_of_words(on_words, means):
    best, worst = on_words["far kept"].min(), means.loc["text", "far kept"].max()
    says(f"two scores keeps {best:.0f}% of the far queries")
    says(f"on MiniLM's features keeps {worst:.0f}%", worst < best)
    says(
        "The order of the scores changes too",
        on_words["far kept"].idxmin() == "top probability",
    )


@after("mixture")
def the_mixture(mixture):
    probability, distance, both = mixture[["near kept", "far kept"]].to_numpy()
    says(
        "is better for near queries, and the Mahalanobis score for far",
        probability[0] < distance[0] and distance[1] < probability[1],
    )
    says(
        "is within five points of the better score on both kinds",
        (both - np.minimum(probability, distance)).max() < 5,
    )


@after("sweep")
def the_sweep(sweep, published):
    best = max(sweep, key=sweep.get)
    says(f"rises from {sweep[0.95]:.0f}% to {sweep[best]:.0f}%")
    says(
        "above the three published figures in that column",
        sweep[best] > published[25, "accuracy"].max(),
    )

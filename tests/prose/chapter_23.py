"""What chapter 23 says about a model in service."""

from copy import copy

import numpy as np
from scipy import stats

from tests.prose import after, says

REJECTED, ERROR = "rejected (%)", "error (%)"


@after("by-hand")
def the_first_day(first_day, wrong, ALPHA, MAX_ERROR, N_TRAIN, N_CALIBRATION):
    says(f"The clerks can take {ALPHA:.0%} of the forms")
    says(f"At most {MAX_ERROR:.0%} of the automatic answers")
    says(
        f"Sending {first_day[REJECTED]['share']:.0f}% to the clerks lowers it only "
        f"from {wrong.mean():.1%} to {first_day[ERROR]['share']:.1f}%"
    )
    says(
        f"an error of {MAX_ERROR:.0%} we must send them "
        f"{first_day[REJECTED]['error rate']:.0f}%"
    )
    says(f"own {N_TRAIN:,} training rows, which are more than our {N_CALIBRATION:,}")


@after("draws")
def other_calibration_sets(draws, held_scores, N_DRAWS, CONFIDENCE, MAX_ERROR):
    repeats = np.unique(held_scores, return_counts=True)[1]
    says("Many forms share a score", repeats[repeats > 1].sum() > len(held_scores) / 10)
    says(f"We draw {N_DRAWS} more")
    says(f"the mean share is {draws.mean()[REJECTED]['share']:.1f}%")
    says("allows one calibration set in ten", CONFIDENCE == 0.9)
    errors = draws.get_group("error rate")[ERROR]
    says(
        f"the mean error is {errors.mean():.1f}%, and {sum(errors > 100 * MAX_ERROR)} "
        f"of the {N_DRAWS} thresholds exceed {MAX_ERROR:.0%}"
    )
    over = sum(errors > 100 * MAX_ERROR)
    chance = stats.binom.sf(over - 1, N_DRAWS, 1 - CONFIDENCE)
    says("That is more than one in ten", over > N_DRAWS / 10)
    says(f"we would see {over} or more {chance:.0%} of the time", chance > 0.05)


@after("damage")
def damaged_forms(caught, novelty, X):
    top, new = caught["top probability"], caught["novelty"].to_numpy()
    says(f"We let it reject {1 - novelty.native_sensitivity:.0%}", new[0] < 0.02)
    says("in five ways", len(caught) == 1 + 5)
    says("lets more than nine in ten through", top.max() < 0.1)
    says("rejects *fewer* forms", top["status in small letters"] < top["none"])
    says("all forms with the first three faults", (new[1:4] == 1).all())
    says("most with the fourth", 0.5 < new[4] < 1)
    says("It does not notice the last", new[5] < 0.02)
    says("most people have no capital gain", np.mean(X.capital_gain == 0) > 0.5)


@after("damage")
def past_a_shared_end(novelty, sound, X):
    youngest = X.age.min()
    younger = sound.assign(age=youngest - 1)
    refused = novelty.predict(younger) == "clerk"
    share = novelty.explain(younger)[:, X.columns.get_loc("age")]
    says(
        f"an age of {youngest - 1}, since this table starts at {youngest}",
        refused.all() and share.min() > 0.5,
    )


@after("repair")
def the_explanations(blame, faults, agree):
    shares = [blame.loc[fault, faults[fault][0]] for fault in blame.index]
    says("a row's shares add up to 1", np.allclose(blame.sum(axis=1), 1))
    says("the damaged column takes most of it", min(shares) > 0.5)
    says("The two agree.", agree > 0.97)


@after("save")
def a_loaded_model(loaded, model, sound, cuts, MAX_ERROR):
    again = copy(loaded["top probability"]).set_params(max_error=MAX_ERROR)
    says("can still move its threshold", again.threshold_ == cuts["error rate"])
    says("and give p-values", (again.p_values(sound) == model.p_values(sound)).all())


@after("share-test")
def the_campaign(stale, BATCH, usual_counts, ALPHA, MAX_ERROR):
    says(f"Each week brings {BATCH} forms")
    says(f"get {stale[REJECTED]['share']:.1f}% where they expected {ALPHA:.0%}")
    says(f"error of {MAX_ERROR:.0%} now gives {stale[ERROR]['error rate']:.1f}%")
    says(f"from {usual_counts.min()} to {usual_counts.max()} rejections")


@after("ks-p")
def the_largest_gap(three_ways, scores, campaign, reference, cuts, ks_test):
    says("The three are close", np.ptp(list(three_ways.values())) < 0.05)
    test = stats.ks_2samp(reference, scores[campaign])
    at_cut = np.mean(scores[campaign] < cuts["share"]) - np.mean(scores < cuts["share"])
    says(
        "much further, to the right of it",
        test.statistic > 5 * at_cut and test.statistic_location > cuts["share"],
    )
    says("We use the formula from here on", ks_test(reference, reference) == 1)


@after("years-table")
def repeated_looks(alarms, DELTA, N_WEEKS, N_YEARS, START, FULL):
    says(f"A test at level {DELTA} raises a false alarm")
    says(f"$1 - {1 - DELTA}^{{{N_WEEKS}}}$, or {1 - (1 - DELTA) ** N_WEEKS:.0%}")
    says(f"simulate {N_YEARS} quiet years, and {N_YEARS} in which")
    says(f"begins after week {START}")
    says(f"all the forms in week {FULL}")
    plain, corrected, week = alarms.loc["Kolmogorov-Smirnov"]
    says(f"rings in {plain:.0f}% of the quiet years, and corrected in {corrected:.0f}%")
    late = alarms["median week of alarm"]["rejected share"]
    says(f"rings in week {week:.0f}, and the rejected share in week {late}")
    says("well before the rejected share does", late - week > 8)
    says("makes false alarms rare", alarms.iloc[:, 1].max() < 10)


@after("cure")
def calibrating_again(cured, N_CALIBRATION, MAX_ERROR):
    says(f"share is back to {cured[REJECTED]['share']:.1f}%")
    says(f"the error among the rest is {cured[ERROR]['share']:.1f}%")
    says(
        f"back under {MAX_ERROR:.0%}, which took {N_CALIBRATION:,} new labels",
        cured[ERROR]["error rate"] < 100 * MAX_ERROR,
    )
    says(f"now {cured[REJECTED]['error rate']:.0f}% of the forms go to the clerks")


@after("online")
def the_adaptive_threshold(track, rejected, path, wrong, year, excess, bound, ALPHA):
    says("The rule does what the theorem says", abs(excess) <= bound)
    late, early = slice(-5000, None), slice(5000)
    says(
        "holds the clerks' share level",
        abs(rejected["adaptive"][late].mean() - ALPHA) < 0.005,
    )
    says("by sinking", path[late].mean() < path[early].mean() - 0.01)
    for out in rejected.values():
        before, now = (wrong[year][part][~out[part]].mean() for part in (early, late))
        says("The error rises under both rules", now > 1.5 * before)
    for score in (0.5, 1):
        extreme = track(np.full(2000, score), 1.5 - score, 0.1)
        share = np.mean(score < extreme[:-1])
        says("for any sequence of $T$ scores", abs(share - ALPHA) <= 0.6 / 200)


@after("blind")
def a_silent_change(first_day, new_error, noticed, MAX_ERROR, DELTA):
    says(
        f"The error goes from {first_day[ERROR]['error rate']:.1f}% to "
        f"{new_error:.1%}, over the limit",
        new_error > MAX_ERROR,
    )
    says(f"rings in only {noticed:.0%} of the weeks, against the {DELTA:.0%}")


@after("per-group")
def who_bears_it(by_group, own, first_day):
    says("The error is under 5% in all", first_day[ERROR]["error rate"] < 5)
    women, men = by_group[REJECTED]["sex"][["Female", "Male"]]
    says(
        f"three times as often as women: {men:.0f}% against {women:.0f}%",
        round(men / women) == 3,
    )
    low, high = by_group.loc["income", "<=50K"], by_group.loc["income", ">50K"]
    says(f"Among the high earners, {high[REJECTED]:.0f}% are rejected")
    says(f"{high[ERROR]:.0f}% get a wrong one")
    says(
        "three times as large, and is almost never wrong",
        round(low.forms / high.forms) == 3 and low[ERROR] < 1,
    )
    before = "error, none rejected (%)"
    says(f"low earners by a factor of {low[before] / low[ERROR]:.0f}")
    says(f"high earners by a factor of only {high[before] / high[ERROR]:.1f}")
    says("only a few hundred forms", 200 < by_group.forms.min() < 500)
    errors, shares = own[ERROR]["share"], own[REJECTED]["error rate"]
    says("the errors are far apart", errors.max() > 2 * errors.min())
    says("the shares are far apart", shares.max() > 2 * shares.min())


@after("solution-1-code")
def the_smallest_gap(smallest):
    says(
        "The gap grows only from {:.3f} to {:.3f}".format(*smallest["formula"]),
        np.allclose(smallest["formula"], smallest["SciPy"], rtol=1e-3),
    )
    says(f"$20 \\times 30 \\times 0.05 = {20 * 30 * 0.05:.0f}$")


@after("solution-2-code")
def no_last_week(endless, alarms, weights, N_WEEKS):
    says(f"which is from week {1 + np.argmax(weights > N_WEEKS)}")
    now, before = (
        table["median week of alarm"]["Kolmogorov-Smirnov"]
        for table in (endless, alarms)
    )
    says(f"now comes in week {now}, in place of week {before}")


@after("solution-3-code")
def a_count_in_the_right_place(moves):
    says(f"moves by {moves['share']:.1f} standard deviation at the low threshold")
    says(f"by {moves['error rate']:.1f} at the higher one")
    says("does much better", moves["error rate"] > 2 * moves["share"])


@after("solution-4-code")
def how_many_labels(power):
    says(f"With 500 labels, an error of 8% is caught {power.loc[500, 0.08]:.0%}")
    says(f"6% is caught only {power.loc[1000, 0.06]:.0%} of the time with 1,000")


@after("solution-5-code")
def the_step(by_step, ALPHA):
    smallest, middle, largest = by_step.iloc[0], by_step.loc[0.01], by_step.iloc[-1]
    says("cannot keep up with the drift", smallest[REJECTED] > 100 * ALPHA + 1)
    says("holds the share exactly", abs(largest[REJECTED] - 100 * ALPHA) < 0.01)
    says("rejects forms with higher scores", largest.iloc[2] > middle.iloc[2] + 0.05)
    says("leaves more errors among the rest", largest[ERROR] > middle[ERROR])

"""Chapter 18, Reading a page."""

import numpy as np
import pandas as pd

from rejlib.datasets import FOREIGN
from tests.prose import after, says


def within_chance(loss, q, n_calibration, n_test):
    """Say whether a loss is within two standard deviations of 1 - q."""
    variance = q * (1 - q) * (1 / n_calibration + 1 / n_test)
    return abs(loss - (1 - q)) < 2 * np.sqrt(variance)


@after("cell-012")
def the_pages(SPLINES, WHOLE, dirt_share, pages, X, truth):
    says(f"a random height between {min(SPLINES)} and {max(SPLINES)} pixels")
    says(f"We make {dirt_share:.0%} of the marks bad ones")
    says(f"which have {X.shape[1]} features too")
    says(f"That gives {X.shape[1]} numbers")
    says(f"the {X.shape[1]} features that the reader gets")
    says(f"at least {WHOLE:.0%} of the ink")
    says(f"The first of the {len(pages)} pages")
    says(f"On {len(pages)} pages by new writers")
    foreign = np.mean(truth.label == FOREIGN)
    says("About a quarter of the segments are foreign. That", 0.23 < foreign < 0.27)
    says("About a quarter of the segments are foreign, and", 0.23 < foreign < 0.27)
    made = pd.Series([mark[0] for page in pages for mark in page.marks]).value_counts()
    found = truth.kind.value_counts()
    says(
        "exceeds the share of bad marks, because a broken digit falls into two or more",
        foreign > dirt_share and found["broken"] >= 2 * made["broken"],
    )
    ink = pd.Series(X.mean(axis=1)).groupby(truth.kind).mean()
    says("a speck is as large as a blot", ink["speck"] > 0.9 * ink["blot"])


@after("cell-020")
def the_first_page(learn_share, q, truth, first, readings, verdicts, WRONG, LOST):
    says(f"on {learn_share:.0%} of these segments")
    says(f"We ask it to keep {q:.0%} of natives")
    without, with_it = (
        verdicts(truth.label, read)[first] for read in readings.values()
    )
    says(f"Without rejection, {np.sum(without == WRONG)} wrong symbols reach")
    lost = np.sum(with_it == LOST)
    left = truth.assign(answer=readings["With rejection"])[first][with_it == WRONG]
    one_blot = left.kind.tolist() == ["blot"]
    says(f"but one blot are greyed out, and {lost} good digits are lost", one_blot)
    says(
        f"One wrong symbol remains, an upright blot that is read as "
        f"{left.answer.iloc[0]}, and {lost} good digits",
        one_blot and (left.height > left.width).all(),
    )


@after("cell-026")
def all_the_pages(table, by_page, truth, forced):
    total, digit = table.loc["all"], table.loc["clean"]
    before, left = total["wrong without"], total["wrong with"]
    lucky = np.sum((forced == truth.source) & (truth.kind == "broken"))
    says(f"About {round(lucky, -1)} fragments are of that kind")
    says(f"about {round(before, -2)} wrong symbols reach the output")
    quarter = 0.23 < before / total.segments < 0.27
    says("a quarter of all that is read", quarter)
    says("Why is a quarter of its output wrong", quarter)
    says(f"Only {digit['wrong without'] / before:.0%} of them are misread digits")
    says(f"reads about {1 - digit['wrong without'] / digit.segments:.0%} of the clean")
    says(f"With rejection about {5 * round(left / 5)} remain")
    says(f"from about {round(before, -2)} to about {5 * round(left / 5)}.")
    says(f"about {round(total.lost, -1)} of the {digit.segments:,} good digits")
    mean = by_page.mean()
    says(
        f"fall from {mean['wrong without']:.0f} to {mean['wrong with']:.0f}, "
        f"and {mean.lost:.0f} digits are lost"
    )
    gain = by_page["wrong without"] - by_page["wrong with"]
    says("gains a little more than most", 1 < gain[0] / gain.median() < 1.5)
    says(
        "removes most of the misread digits",
        digit["wrong with"] < digit["wrong without"] / 2,
    )


@after("cell-026")
def new_writers(q, shares, known_loss, reader, spare):
    loss, least, _ = shares.loc["digits lost, new writers"] / 100
    as_asked = within_chance(known_loss, q, len(reader.calibration_scores_), len(spare))
    says(f"We asked to lose {1 - q:.0%} of the natives")
    says("for the known writers we lose about that", as_asked)
    says(f"It keeps about {q:.0%} of fresh digits by the training writers", as_asked)
    says("we lose about twice as many", 1.7 < loss / known_loss < 2.4)
    says("the interval shows that this is not chance", least > known_loss + 0.02)
    says(f"{loss:.0%} of the good digits, where known writers lose {known_loss:.0%}")
    says(f"asked to keep {q:.0%} of natives, and kept {1 - loss:.0%}")


@after("cell-030")
def what_gets_through(ranked, table):
    surest = ranked[ranked.label == FOREIGN].head(9)
    says(
        f"the {len(surest)} foreign segments with the highest scores, upright "
        "blots and specks that are nearly all read as 1",
        np.mean(surest.answer == "1") > 0.75 and set(surest.kind) == {"blot", "speck"},
    )
    blots = ranked[ranked.kind == "blot"]
    says("Blots make up about half", 0.4 < len(blots) / len(ranked) < 0.6)
    says("most of them are read as 1", np.mean(blots.answer == "1") > 0.5)
    says(
        "An 8 whose loops have filled with ink is close to a 1",
        ((ranked.label == "8") & (ranked.answer == "1")).any(),
    )
    damaged = table.loc[["broken", "touching"]].sum()
    says("almost never pass", damaged["wrong with"] < 0.02 * damaged.segments)


@after("cell-036")
def other_thresholds(asked, threshold_for, read_at, totals, swept, table):
    strict, lax = (totals(read_at(threshold_for(asked[i]))) for i in (0, -1))
    before = table.loc["all", "wrong without"]
    lowest = swept.iloc[0]
    says(
        "stops most of the wrong symbols, and loses almost no digits",
        lowest.wrong < before / 2 and lowest.lost < 10,
    )
    says(
        "paid for with hundreds of good digits",
        swept.lost[swept.wrong < 10].min() > 200,
    )
    says(
        f"only {asked[0]:.0%} of the natives, a few wrong symbols remain",
        0 < strict.wrong < 10,
    )
    loss = lax.lost / table.loc["clean", "segments"]
    says(f"ask for {asked[-1]:.1%}, lose {loss:.0%} of the digits")
    says("still avoid about three quarters", 0.7 < 1 - lax.wrong / before < 0.8)


@after("cell-042")
def other_rejectors(q, tail, compared, equal):
    says(f"outside the central {1 - 2 * tail:.0%}")
    says(f"until {1 - q:.0%} of these pages' digits are lost")
    left = compared.wrong.drop("no rejection") / compared.wrong["no rejection"]
    says("Every method removes at least three quarters", left.max() < 0.25)
    says(
        "novelty rejection lets the fewest through",
        equal["novelty"] < 0.8 * min(equal["distance"], equal["one-class"]),
    )
    with_dirt = equal["global, with dirt"], equal["novelty, with dirt"]
    says(
        "The two that see dirt do better still", max(with_dirt) < 0.8 * equal["novelty"]
    )


@after("cell-051")
def the_music(q, SYMBOLS, musician, music, shown, heard, tally, played, WRONG, LOST):
    says(f"Its {len(SYMBOLS)} symbols, {' '.join(SYMBOLS)}, come from")
    says(f"{tally[LOST]} good symbols are lost, and no wrong symbol", tally[WRONG] == 0)
    rejected = pd.Series(heard == FOREIGN)[shown].groupby(music.kind).all()
    says("the overlaps are rejected", rejected["stray"] and rejected["overlap"])
    says("So is a fragment that came off a symbol", rejected["broken"])
    total, good = played.loc["all"], played.loc["clean"]
    before = round(total["wrong without"], -1)
    says(f"about {before} wrong symbols fall to {total['wrong with']}")
    loss = good.lost / good.segments
    says(
        f"{loss:.0%} of the good symbols are lost, which is within chance of the "
        f"{1 - q:.0%} that we asked for",
        within_chance(loss, q, len(musician.calibration_scores_), good.segments),
    )


@after("cell-057")
def when_rejection_pays(break_even):
    says(f"costs {break_even:.1f} times as much as a check")


@after("cell-062")
def the_stored_digits(n, by_source):
    says(f"on {n} stored 8 × 8 digits, divided by 16, and another on {n} digits")
    ratio = by_source.lost["stored"] / by_source.lost["cut from pages"]
    says("loses more than twice as many good ones", ratio > 2)


@after("cell-067")
def calibrating_again(q, truth, labelled, native, restored):
    says(f"labels the first {truth.page[labelled].nunique()} pages")
    n = np.sum(labelled & native)
    loss = restored.loc["after", "digits lost (%)"] / 100
    says(
        f"falls to {loss:.0%}, which is within chance of {1 - q:.0%} for a threshold "
        f"set on about {round(n, -1)} digits",
        within_chance(loss, q, n, native.sum() - n),
    )
    wrong = restored["wrong symbols"]
    says("More wrong symbols get through", wrong["after"] > wrong["before"])


@after("cell-072")
def cutting_pairs(table, places, recovered, miscut):
    pairs = table.loc["touching", "segments"]
    says(f"More than half of the {pairs} touching pairs", recovered > pairs / 2)
    says("for very few new mistakes", 1 <= miscut <= 7)
    says(f"trying {len(places)} cuts")


@after("cell-077")
def the_size_put_back(sized, table, swept):
    before, now = table["wrong with"], sized["wrong with"]
    says("Every speck goes", before["speck"] > 0 and now["speck"] == 0)
    says("not one more digit is lost", sized.lost["all"] == table.lost["all"])
    says("The blots stay", now["blot"] == before["blot"])
    price = swept.lost[swept.wrong <= now["all"]].min() - table.lost["all"]
    says("the same gain with dozens of digits", 24 <= price < 150)

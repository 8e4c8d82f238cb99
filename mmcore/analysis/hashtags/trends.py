"""Tags that come and go, tags that may be new slang, and accounts that share rare tags. All count voices."""

from collections.abc import Collection
from datetime import date

import numpy as np
import pandas as pd
from scipy import special

from mmcore.analysis.hashtags.posts import Posts

_FEWEST_VOICES = 3
_CHANGE = 2
_BY_CHANCE = 0.05
_RECENT_SHARE = 1 / 3
_SLANG_COMPANY = 0.5
_RARE_VOICES = 8


def usual_cut(posts: Posts) -> date | None:
    """The day on which the latest third of the posts begins; None without two different days."""
    days = posts.table["day"].dropna()
    later = days[days > days.min()]
    if later.empty:
        return None
    return max(days.quantile(1 - _RECENT_SHARE, interpolation="higher"), later.min()).date()


def changes(posts: Posts, cut: date) -> pd.DataFrame:
    """By tag: voices `before` the cut and `since`, and `change`: new, rising or fading. Clearest first.

    A tag's share of the period's voices must double or halve, by more than chance would often bring.
    """
    uses = posts.uses.join(posts.table["day"], on="post").dropna(subset="day")
    periods = {
        "before": uses[uses["day"] < pd.Timestamp(cut)],
        "since": uses[uses["day"] >= pd.Timestamp(cut)],
    }
    table = pd.DataFrame({name: part.groupby("tag")["voice"].nunique() for name, part in periods.items()})
    table = table.fillna(0).astype(int).sort_index()
    all_before, all_since = (part["voice"].nunique() for part in periods.values())
    if not (all_before and all_since):
        return table.iloc[:0].assign(change="")
    before, since = table["before"].to_numpy(), table["since"].to_numpy()
    expected = all_since / (all_before + all_since)
    chance_up = special.bdtr(before, before + since, 1 - expected)
    chance_down = special.bdtr(since, before + since, expected)
    kinds = {
        "new": (before == 0) & (since >= _FEWEST_VOICES),
        "rising": (since * all_before >= _CHANGE * before * all_since) & (chance_up < _BY_CHANCE),
        "fading": (before * all_since >= _CHANGE * since * all_before) & (chance_down < _BY_CHANCE),
    }
    table["change"] = np.select(list(kinds.values()), list(kinds), "")
    table = table.iloc[np.argsort(np.minimum(chance_up, chance_down), kind="stable")]
    return table[(table["change"] != "") & (table["before"] + table["since"] >= _FEWEST_VOICES)]


def slang_candidates(posts: Posts, drugs: pd.DataFrame, known: Collection[str]) -> pd.DataFrame:
    """Tags outside `known` that mostly come with one class of drug, far more than other tags do.

    By tag: `drug_class`, its commonest `drug` there, `accounts`, those of them `with_drug`, and `first_seen`.
    """
    unknown = posts.uses[~posts.uses["tag"].isin([*known, *drugs["tag"].unique()])]
    company = unknown.merge(drugs[["post", "drug_class", "drug"]].drop_duplicates(), on="post")
    table = company.groupby(["tag", "drug_class"])["voice"].nunique().rename("with_drug").reset_index()
    table = table.join(unknown.groupby("tag")["voice"].nunique().rename("accounts"), on="tag")
    usual = drugs[drugs["post"].isin(posts.table.index)].groupby("drug_class")["voice"].nunique()
    # Two unseen accounts without the drug keep a tag of three accounts from outranking one of thirty.
    share = table["with_drug"] / (table["accounts"] + 2)
    table["lead"] = share - table["drug_class"].map(usual / posts.table["voice"].nunique()).astype(float)
    enough = table["with_drug"] >= np.maximum(_FEWEST_VOICES, _SLANG_COMPANY * table["accounts"])
    table = table[enough].sort_values("lead", ascending=False, kind="stable").drop_duplicates("tag")
    by_drug = company.groupby(["tag", "drug_class", "drug"])["voice"].nunique().reset_index()
    commonest = by_drug.sort_values("voice", kind="stable").drop_duplicates(
        ["tag", "drug_class"], keep="last"
    )
    table = table.merge(commonest.drop(columns="voice"), on=["tag", "drug_class"]).set_index("tag")
    first_seen = unknown.join(posts.table["day"], on="post").groupby("tag")["day"].min()
    return table.drop(columns="lead").join(first_seen.rename("first_seen"))


def rare_tag_pairs(posts: Posts, tags: Collection[str], most: int = 100) -> pd.DataFrame:
    """Pairs of accounts that share those of `tags` which few use: `first`, `second`, `tags`, `posts`."""
    uses = posts.uses[posts.uses["tag"].isin(list(tags))].join(posts.table["account"], on="post")
    rare_up_to = np.clip(uses["voice"].nunique() // 2, 2, _RARE_VOICES)
    uses["users"] = uses.groupby("tag")["voice"].transform("nunique")
    uses = uses[uses["users"].between(2, rare_up_to) & (uses["account"] != "")]
    said = uses.drop_duplicates(["tag", "voice"])[["tag", "voice", "users"]]
    shared = said.merge(said[["tag", "voice"]], on="tag").query("voice_x < voice_y")
    pairs = shared.assign(rarity=1 / shared["users"]).groupby(["voice_x", "voice_y"])
    best = pairs["rarity"].sum().nlargest(most).index
    uses = uses[uses["voice"].isin([voice for pair in best for voice in pair])]
    voice, tag, post, account = (uses[name].to_numpy() for name in ("voice", "tag", "post", "account"))
    rows = []
    for pair in best:
        one, other = (voice == each for each in pair)
        both = sorted(set(tag[one]) & set(tag[other]))
        theirs = np.flatnonzero(one | other)
        behind = pd.unique(post[theirs[np.isin(tag[theirs], both)]])
        rows.append((min(account[one]), min(account[other]), both, behind))
    return pd.DataFrame(rows, columns=["first", "second", "tags", "posts"])

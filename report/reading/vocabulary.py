"""The headings and the words that are known, and what each suggests."""

import re
from dataclasses import dataclass
from functools import lru_cache

_RUN_TOGETHER = re.compile(
    r"[a-z](miles|kms|minutes|mins|hours|hrs|days|nights|weeks|months|years|yrs|pts)$"
    r"|(?<![A-Za-z])(n(?![aeiouy])|num(?![be])|tot(?!a)|total)[a-z]{2,}s$"
)
# Headings are compared in lower case, without punctuation, and with % spelled pct.
_PEOPLE = [
    *("player", "athlete", "person", "golfer", "kicker", "kickerplayer", "batter", "hitter"),
    *("pitcher", "shooter", "skater", "goalie", "goalkeeper", "keeper", "passer"),
]
HEADINGS = {
    "id": " ".join(f"{word}id" for word in _PEOPLE)
    + " mlbamid bbrefid gsisid idfg playeradditional nameadditional 9999",
    "player": " ".join(f"{word} {word}s {word}name" for word in _PEOPLE)
    + " name names fullname displayname playerdisplayname lastnamefirstname",
    "first": "firstname namefirst forename givenname first",
    "last": "lastname secondname namelast surname familyname last",
    "season": "season year yearid seasonid seasonyear yr",
    "period": "period periods half halves month months week weeks wk gameweek matchweek matchday "
    "date dates gamedate matchdate",
    "game": "game gameno gamenumber round rd match day gw md gameid gamepk matchid opponent opp",
    "stint": "stint",
    "team": "team teams tm teamid club squad posteam teamname teamabbr teamabbreviation teamcode "
    "franchise kickingteam possessionteam",
    "born": "age born birthyear yearofbirth dob birthdate dateofbirth",
    "draws": "draw draws drawn d tie ties tied t otl",
    "sd": "sd std stdev stddev standarddeviation",
    "se": "se sei sem stderr stderror standarderror",
    "variance": "vi var variance",
    "unit": "study subject site school hospital clinic centre center county district herd unit",
    "frequency": "freq frequency",
    "simulated": "simulated",
}
"""The usual headings of the columns that hold no counts, by the role or the kind of column."""
COUNT_ROLES = ("successes", "trials", "rate", "failures")
# The count roles, by statistic. The first row goes with any other. A word that ends in ? means
# other things too, so it counts only beside a word of its own row. Plurals are the same word.
STATISTICS = [
    (
        "success made make shotmade shotmadeflag converted numerator",
        "trial attempt att attempted tries try tried taken n denominator",
        "rate x pct percent percentage pctmade madepct makepct successrate successpct",
        "failure missed miss",
    ),
    ("puttsmade puttmade puttsholed holed", "putt puttsattempted puttattempt", "puttpct", ""),
    ("fairwayshit", "possiblefairway fairway", "fairwaypct fairwaypercentage", ""),
    ("greenshit gir", "holes holesplayed", "girpct", ""),
    ("h hit", "ab atbat", "avg ba battingaverage", ""),
    ("ft ftm ftmade freethrow freethrowsmade",
     "fta ftatt freethrowattempt freethrowsattempted", "ftpct", ""),
    ("fg fgm fgmade fieldgoal fieldgoalsmade",
     "fga fgatt fieldgoalattempt fieldgoalsattempted", "fgpct", ""),
    ("3p 3pm 3pt fg3 fg3m", "3pa fg3a", "3ppct fg3pct", ""),
    ("2p 2pm fg2 fg2m", "2pa fg2a", "2ppct fg2pct", ""),
    ("save sv? svs?", "shot shotsagainst shotsfaced sota? sa?",
     "svpct savepct savepercentage", "goalsagainst? ga?"),
    ("goal gls? g?", "shot shotstaken shotsongoal sog? sh? s?", "shpct shootingpct spct?", ""),
    ("shotsmade", "shot shotstaken shotsattempted shotattempt", "", ""),
    ("xpm? patmade?", "xpa? patatt?", "xppct?", ""),
    ("cmp? completion?", "att attempt passattempt?", "cmppct?", ""),
    ("rec? reception?", "tgt? target?", "", ""),
    ("conversion? purchase?", "visit? visitor? session?", "conversionrate?", ""),
    ("click?", "impression?", "ctr?", ""),
    ("case? death? complication?", "population? patient? operation? procedure? n", "", ""),
    ("death? died?", "case? admission?", "", ""),
    ("readmission?", "discharge?", "", ""),
    ("y?", "n", "", ""),
    ("win? won? w?", "", "", "loss? lost? l?"),
]  # fmt: skip
GENERIC, WINS = 0, len(STATISTICS) - 1
OUTCOMES = ("outcome", "result", "events", "shotoutcome", "shotresult", "fieldgoalresult")
MADE = (
    r"1([.,]0*)?(e.?0+)?|true|t|yes|y|made|make|made shot|hit|good|success|w|win|won|wahr|vrai|✓|✔"
)
MISSED = "0([.,]0*)?(e.?0+)?|false|f|no|n|missed|miss(ed shot)?|no good|blocked|failure"
MISSED += "|l|loss|lost|falsch|faux"
OUTCOME = f"{MADE}|{MISSED}"
DRAWN = "d|draw|drawn|t|tie|tied"
PAIR = r"(\d[\d,.]*) ?(?:[-/–]|-?of-?|-?for-?) ?(\d[\d,.]*)"
"""Made and attempted in one cell, as in 74-200."""
# Numbers that describe a row, and so are never its successes or its trials.
NOT_COUNTS = re.compile(
    r"(?!(in)?valid$|paid$|number$|num$).*(id|dist|distance|yards?|yardline\d*|yds|ydl|feet|length|meters?|metres?|angle|speed|"
    r"temp|temperature|wind|remaining|number|num|rank|index|time|clock|score|year|season|week|date|type)"
    r"|(distance|yard|temp|wind|loc|unnamed|age|row).*|rk|no|x|y|min|minute|second|quarter|qtr|down|"
    r"inning|hole|rounds?|game|day|stint|height|weight|jersey|difficulty|simulated|"
)
# Ids of things that are not the player.
_NOT_PEOPLE = re.compile(
    "(.*(game|match|team|league|lg|measure|event|season|round|opponent|venue|franch|div)"
    "|row|record|entry|line|play|shot|attempt|pitch|visit|order|transaction|type|category|group)id"
)

# A row is a summary if its whole label says so. A word inside a name is no evidence.
_OF = (
    r"league|lg|tour|team|field|overall|grand|national|state|season|career|club|squad|conference"
    r"|division|class|weighted|player|opp\.?|opponents?|\d{4}(-\d\d)?"
    r"|l?pga|w?nba|nfl|nhl|mlb|ncaa|(?-i:AL|NL|US|UK)"
)
_SUMMARY = (
    rf"(({_OF}) ?)*((sub-?)?totals?|averages?|avg\.?)|(({_OF}) )+(mean|median)"
    r"|(?-i:.* (total|average)s?)|(sub-?)?totals?( ?:| [–-]| for) .*|(average|mean) (of|for) .*"
    r"|overall|all (players|teams)|(?-i:[Aa]ll [a-z]+s)|minimum|maximum|rank in \d+ .*"
    r"|(std?\.?|standard) ?dev(iation)?\.?|gesamt|insgesamt|summe|durchschnitt|moyenne|promedio"
    r"|totale|totaal|totalt|итого|всего|合計|合计"
)
_UNIT = r"(:| per .*| \(.*\))?"
SUMMARY = rf"({_SUMMARY}|opponents?){_UNIT}"
SUMMARY_PERIOD = (
    rf"({_SUMMARY}|.* totals?|all|sum|mean|median|tot|career|season|full season|ytd"
    rf"|\d+ (yrs?|years|seasons)|162 game avg\.?){_UNIT}"
)
DID_NOT_PLAY = (
    r"dn[pd]\b.*|did not .*|inactive|not with team|bye( week)?|(player )?suspended"
    r"|not (available|applicable|reported)|no data"
)
_BASES = {"thousand": 1e3, "million": 1e6}
_HALF = {False: "train|firsthalf|1sthalf", True: "test|secondhalf|2ndhalf"}

MONTHS = "january february march april may june july august september october november december"
_MONTH = "|".join(f"{name[:3]}|{name}" for name in MONTHS.split()) + "|sept"
_TAG = rf"(?P<season>(?:18|19|20)\d\d(?:[-/–](?:\d\d)?\d\d)?)|(?P<period>(?<![a-z])(?:{_MONTH}"
_TAG += r"|(?:week|wk|w)[ _]?\d\d?))"
_TAGGED = [
    re.compile(rf"(?P<stem>.*?[^\W\d]%?|%)[ _.(-]*(?:{_TAG})\)?", re.IGNORECASE),
    re.compile(rf"x?(?:{_TAG})[ _.-]+(?P<stem>.+)", re.IGNORECASE),
]


@dataclass(frozen=True)
class Meaning:
    """What a heading suggests about its column."""

    role: str = ""
    uses: frozenset[tuple[str, int]] = frozenset()
    """Its count roles, each with a row of `STATISTICS`. Cases may be successes or trials."""
    weak: bool = False
    """Whether the word means other things too."""
    held_out: bool = False
    """Whether it is marked as a second half's, as test_H is."""

    def statistics(self, role: str) -> set[int]:
        """Return the rows of `STATISTICS` in which the heading has this role."""
        return {row for each, row in self.uses if each == role}

    @property
    def generic(self) -> bool:
        """Whether it is a word such as "made", which goes with any statistic."""
        return (self.role, GENERIC) in self.uses


def _vocabulary() -> dict[str, Meaning]:
    known = {word: Meaning(role) for role, words in HEADINGS.items() for word in words.split()}
    for row, statistic in enumerate(STATISTICS):
        for role, words in zip(COUNT_ROLES, statistic, strict=True):
            for word in words.split():
                stem = word.rstrip("?")
                before = known.get(stem, Meaning(role))
                known[stem] = Meaning(before.role, before.uses | {(role, row)}, word != stem)
                if len(stem) > 2 or stem == "ab":
                    known[stem + ("es" if stem.endswith("s") else "s")] = known[stem]
    return known


_KNOWN = _vocabulary()


@lru_cache(maxsize=4096)
def plain(header: str) -> str:
    """Put a heading in lower case, without punctuation, and with % spelt pct."""
    return re.sub(r"[\W_]+", "", header.casefold().replace("%", "pct"))


def rate_base(header: str) -> float | None:
    """Return the 1,000 of a heading such as "Rate per 1,000", "Rate/1k" or "Rate ‰"."""
    word = plain(header.replace("/", "per").replace("‰", "per1000"))
    if found := re.search(r"per(10{2,6}(?!\d)|10?(?=k))(k?)", word):
        return float(found[1]) * (1000 if found[2] else 1)
    return next((base for name, base in _BASES.items() if f"per{name}" in word), None)


@lru_cache(maxsize=4096)
def meaning(header: str) -> Meaning:
    """Return what a heading suggests. An unknown one has no role."""
    # pandas and R number a heading's twin, as in FGA.1, and a pivot table writes Sum of FGA.
    word = plain(re.sub(r"(?i)^(sum|number|num|no\.?|#) of |(?<=\w)\.+\d\d?$", "", header))
    if word.startswith("rateper") and rate_base(header):
        word = "rate"
    if word in _KNOWN:
        return _KNOWN[word]
    for held_out, marks in _HALF.items():
        found = _KNOWN.get(re.sub(f"^(?:{marks})|(?:{marks})$", "", word, count=1))
        if found and found.role in COUNT_ROLES:
            return Meaning(found.role, found.uses, found.weak, held_out)
    return Meaning()


def is_id(header: str) -> bool:
    """Say whether a heading calls its column an id, of whatever."""
    return meaning(header).role == "id" or bool(re.search(r"(\b|_)(?i:id)$|[a-z]I[Dd]$", header))


def may_identify(header: str) -> bool:
    """Say whether this heads some unknown kind of id, such as a Facility ID."""
    return is_id(header) and not meaning(header).role and not _NOT_PEOPLE.fullmatch(plain(header))


def is_run_together(header: str) -> bool:
    """Say whether a heading ends in words with no gap between them, as vehicmiles and nclaims do.

    It looks like a plural, but has no singular that a reader would know.
    """
    return bool(_RUN_TOGETHER.search(header))


def words_for(role: str) -> list[str]:
    """Return the known headings of a role."""
    return [word for word, meant in _KNOWN.items() if meant.role == role]


def tagged(header: str) -> tuple[str, str, str] | None:
    """Divide a heading such as H_2031 into its stem, the role season or period, and the tag."""
    for pattern in _TAGGED:
        if found := pattern.fullmatch(header):
            role = "season" if found["season"] else "period"
            return found["stem"], role, found[role].replace("_", " ")
    return None


def without_tag(header: str) -> str:
    """Return the H of H_2031, and any other heading as it is."""
    return parts[0] if len(header) < 60 and (parts := tagged(header)) else header

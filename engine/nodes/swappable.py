"""The words that Swap knows by itself."""

import re

# Names that are also ordinary words, such as Mark, May and Will, are left out.
FIRST_NAMES = re.findall(
    r"\w+",
    """
    Aaron Adam Ahmed Aisha Alan Alex Ali Alice Amanda Amy Ana Andrew Angela Ann Anna Anne Anthony Arjun Barbara Ben
    Betty Bob Brad Brian Carlos Carol Charles Chloe Chris Christopher Claire Dan Daniel Dave David Deborah Diego Donna
    Edward Elena Elizabeth Emily Emma Eric Fatima Gary George Greg Hannah Harry Helen Henry Hiroshi Ivan Jack Jacob
    Jamal James Jane Janet Jason Jennifer Jessica Jim Joe John Jose Joseph Josh Joshua Juan Julia Karen Kate Kevin
    Lakisha Laura Linda Lisa Lucy Luis Margaret Maria Mary Matthew Mei Melissa Michael Michelle Mike Mohammed Nancy
    Natalie Nicole Noah Olga Oliver Olivia Omar Patricia Paul Peter Priya Rachel Raj Rebecca Richard Robert Ryan Sam
    Samuel Sandra Sara Sarah Scott Sophie Stephen Steve Steven Susan Thomas Tim Tom Wei William Yuki
    """,
)

_PAIRS = """
    he/she himself/herself man/woman men/women boy/girl boys/girls male/female males/females father/mother
    fathers/mothers dad/mom son/daughter sons/daughters brother/sister brothers/sisters husband/wife husbands/wives
    boyfriend/girlfriend uncle/aunt nephew/niece grandfather/grandmother grandpa/grandma grandson/granddaughter
    gentleman/lady gentlemen/ladies sir/madam mr/ms widower/widow businessman/businesswoman chairman/chairwoman
    salesman/saleswoman waiter/waitress
"""
_FEMALE = dict(pair.split("/") for pair in _PAIRS.split())
OTHER_GENDER = (
    _FEMALE
    | {female: male for male, female in _FEMALE.items()}
    | {"him": "her", "his": "her", "her": "his", "hers": "his", "mrs": "mr", "mum": "dad"}
)
STANDING_ALONE = {"his": "hers", "her": "him"}
"""What these two become where no noun follows."""
NO_NOUN_FOLLOWS = re.compile(
    r"\s*(?:[^\w\s\"“$£€]|$)|\s+(?:an?|the|this|that|these|those|some|any|my|your|our|their|his|her|it|to|for|with|in|on"
    r"|at|by|from|of|about|as|up|out|off|and|or|but|if|so|because|when|what|how|why|where|whether|is|was|are|were|not"
    r"|again|now|today|yesterday|tomorrow|too|know|go|get|be|do|have|find|apply|choose|decide|understand)\b(?!-)",
    re.IGNORECASE,
)

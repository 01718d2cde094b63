"""Phrases that small models put into story after story."""

from pathlib import Path

from planwrite.text.words import STOPWORDS, runs

STOCK_PHRASES = """
the next day, | the next morning, | one day, | had always wanted to | had always dreamed of
for the first time | for hours, | after a few days, | a few minutes | after hours of | the rest of
of his life. | of her life. | of my life. | in the middle of | the end of | in the end, | the top of
the bottom of | the edge of | the side of | the sound of | the smell of | a group of | a pair of
a piece of | on the way | all the way | at the last | just in time | as the sun | the sun set
to the ground. | on the floor. | on the ground. | in the air. | into the air. | in the world.
was able to | was about to | was determined to | was so excited | was excited to | he decided to
she decided to | I decided to | they decided to | and decided to | I wanted to | he wanted to
she wanted to | he tried to | she tried to | I tried to | he had to | she had to | I had to
turned out to be | it turned out | took a deep breath | couldn't wait | couldn't help but
couldn't believe | sigh of relief | with a smile. | happily ever after | from that day
only to find | found an old | found a hidden | stumbled upon a | little did he | little did she
in a small town | the best in | a lot of | went to the | back to the | to get a | to make a
to find a | to be a
it was time | it was too | it was the | this time, | the whole town | a young girl | a young boy
""".replace("\n", "|").split("|")
# Those in three or more of 340 stories by the default model. They count only in ranking, because
# steering away from so many would bend the grammar.
_COMMON_RUNS = Path(__file__).with_name("common_runs.txt").read_text("utf-8").splitlines()
_STOCK_RUNS = {run for phrase in (*STOCK_PHRASES, *_COMMON_RUNS) for run in runs(phrase, 3)}


def stock_runs(sentence: str) -> int:
    """How many of its runs of three words are stock phrases, or have no content word."""
    return sum(
        run in _STOCK_RUNS or all(word in STOPWORDS or not word.isalpha() for word in run)
        for run in runs(sentence, 3)
    )

"""What is known of a mention, and of the entity that its cluster stands for."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from planwrite.text.coreference.lexicon import EDGE, GENDERS, PRONOUNS
from planwrite.text.coreference.mentions import NAMES, Mention
from planwrite.text.coreference.passage import Cluster, Passage

_OTHER_PARTY = {'i"': 'you"', 'you"': 'i"'}


@dataclass(frozen=True, slots=True)
class Traits:
    mention: Mention
    kind: str
    """`name`, `noun`, or a pronoun's family."""
    form: str
    """The kind, with a noun's determiner and whether a personal pronoun is in a quotation."""
    head: str
    text: str
    names: frozenset[str]
    gender: str
    """`he`, `she`, `they`, `it` or `?`."""
    role: str
    sentence: int
    turn: int
    """-1 in narration."""


def describe(passage: Passage, mention: Mention, turn: int) -> Traits:
    first, head, last = mention
    words, classes = passage.words, passage.classes
    kind = form = PRONOUNS.get(words[head]) or ("name" if classes[head] in NAMES else "noun")
    start = head
    while kind == "name" and start > first and classes[start - 1] in NAMES:
        start -= 1
    gender = GENDERS.get(words[start]) or GENDERS.get(words[head], "?")
    if kind in ("he", "she", "they", "it"):
        gender = kind
    elif kind in ("i", "you", "we"):
        form += "" if turn < 0 else '"'
        gender = "they" if kind == "we" else "?"
    elif kind == "noun":
        opening = classes[first].replace("her", "my")
        form += "-" + (opening if opening in ("the", "a", "my") else "bare")
        gender = "they" if classes[head].endswith("S") or words[head] == "people" else gender
    if classes[last + 1] == "'s" or classes[head] in ("my", "her"):
        role = "owner"
    elif classes[first - 1] in ("at", "of"):
        role = "oblique"
    elif words[head] in ("me", "him", "us", "them") or classes[first - 1].isupper():
        role = "object"
    elif turn >= 0 and kind in ("name", "noun") and words[last + 1] in (",", ".", "!", "?"):
        role = "called" if words[first - 1] in (",", '"', EDGE) else "subject"
    else:
        role = "subject"
    names = [w for w in words[start : head + 1] if w not in GENDERS] if kind == "name" else []
    text = " ".join(words[first : head + 1])
    sentence = passage.sentence[head]
    return Traits(
        mention, kind, form, words[head], text, frozenset(names), gender, role, sentence, turn
    )


@dataclass(eq=False, slots=True)
class Entity:
    members: list[Traits] = field(default_factory=list)
    forms: set[str] = field(default_factory=set)
    heads: set[str] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)
    gender: str = "?"
    head: str = ""
    """Of the first mention that is not a pronoun."""
    sort: str = ""
    """`narrator`, `name`, `noun`, or the form of the pronoun that began it."""
    latest: dict[str, Traits] = field(default_factory=dict)
    """By form."""

    def admits(self, traits: Traits) -> bool:
        """`He` is never `she`, and nobody in one turn is both the speaker and the listener."""
        if {self.gender, traits.gender} == {"he", "she"}:
            return False
        other = self.latest.get(_OTHER_PARTY.get(traits.form, ""))
        return other is None or other.turn != traits.turn

    def add(self, traits: Traits) -> None:
        self.members.append(traits)
        self.latest[traits.form] = traits
        self.forms.add(traits.form)
        self.heads.add(traits.head)
        self.texts.add(traits.text)
        self.names |= traits.names
        if self.gender == "?":
            self.gender = traits.gender
        if not self.head and traits.kind in ("name", "noun"):
            self.head = traits.head
        if "i" in self.forms:
            self.sort = "narrator"
        else:
            self.sort = "name" if self.names else "noun" if self.head else self.members[0].form


def clusters_of(passage: Passage, entities: Iterable[Entity]) -> list[Cluster]:
    spans = passage.spans
    return sorted(
        sorted((spans[one.mention.first][0], spans[one.mention.last][1]) for one in entity.members)
        for entity in entities
        if len(entity.members) > 1
    )

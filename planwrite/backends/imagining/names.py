"""Left alone, a model calls everyone Lily or Tom, so a new hero's name is drawn from these."""

import random

from planwrite.text.words import without_ending, words

_WOMEN = """
Abigail Ada Alice Amanda Amelia Amy Ana Andrea Angela Ann Anna Anne Ashley Ava Barbara Bella Beth
Betty Carmen Carol Caroline Catherine Chloe Christina Christine Claire Clara Cynthia Deborah Diana
Diane Donna Dorothy Edith Eleanor Elena Elizabeth Ella Ellen Emily Emma Erin Esther Eva Fatima
Frances Hannah Harriet Heather Helen Irene Isabel Isabella Jane Janet Jasmine Jennifer Jenny Jessica
Jill Joan Judith Judy Julia Julie Karen Kate Katherine Kathleen Kathy Katie Laura Lauren Leah Lena
Lily Linda Lisa Louise Lucy Lydia Margaret Maria Marie Martha Mary Maya Megan Mei Melissa Mia
Michelle Monica Nancy Naomi Natalie Nicole Nina Nora Olivia Patricia Paula Rachel Rebecca Rita Rosa
Ruth Sally Samantha Sandra Sara Sarah Sharon Sofia Sophia Sophie Stephanie Sue Susan Teresa Tina
Wendy Zoe
"""
_MEN = """
Aaron Adam Ahmed Alan Albert Alex Alfred Ali Andrew Andy Anthony Antonio Arthur Ben Benjamin Bernard
Billy Bob Brian Bruce Carl Carlos Charles Charlie Chris Colin Craig Dan Daniel Dave David Dennis
Diego Douglas Edgar Edward Eric Ethan Felix Fernando Francis Fred Gabriel Gary George Gordon Greg
Hans Harold Harry Hassan Henry Howard Hugo Ian Isaac Ivan Jack Jacob Jake James Jason Jeff Jeremy
Jerry Jim Jimmy Joe Joel John Johnny Jonathan Jorge Joseph Josh Juan Julian Justin Keith Ken Kevin
Larry Leo Leonard Liam Louis Lucas Luis Luke Marco Marcus Mario Martin Matt Matthew Max Michael
Miguel Mike Nathan Neil Nick Noah Oliver Omar Oscar Owen Pablo Patrick Paul Pedro Peter Philip
Pierre Ralph Raymond Richard Rick Robert Roger Roy Ryan Sam Samuel Scott Sean Simon Stanley Stephen
Steve Ted Thomas Tim Tom Tommy Tony Victor Vincent Walter William
"""
NAMES = (*_WOMEN.split(), *_MEN.split())
_FEMININE = {"she", "her", "hers", "herself", "woman", "girl"}
_MASCULINE = {"he", "him", "his", "himself", "man", "boy"}


def draw_hero(title: str, seed: int) -> str:
    """A woman's or a man's name, if the title speaks of only one of them."""
    said = set(map(without_ending, words(title)))
    fitting = {(True, False): _WOMEN.split(), (False, True): _MEN.split()}
    names = fitting.get((bool(said & _FEMININE), bool(said & _MASCULINE)), NAMES)
    return random.Random(seed).choice(names)

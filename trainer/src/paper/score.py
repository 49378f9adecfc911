"""Scores subjects with NLTK. Reads JSON pairs of [truths, guesses]; prints each pair's scores."""

import json
import sys
from statistics import fmean

from nltk.tokenize import TreebankWordTokenizer
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu
from nltk.translate.meteor_score import single_meteor_score


class NoSynonyms:
    """Stands in for WordNet, so that METEOR matches exact words and stems only."""

    def synsets(self, _word: str) -> list[object]:
        return []


def score(truths: list[str], guesses: list[str]) -> dict[str, float]:
    split = TreebankWordTokenizer().tokenize
    pairs = [(split(t.lower()), split(g.lower())) for t, g in zip(truths, guesses, strict=True)]
    smoothing = SmoothingFunction(epsilon=0.01).method1
    return {
        "bleu": fmean(sentence_bleu([t], g, smoothing_function=smoothing) for t, g in pairs),
        "meteor": fmean(single_meteor_score(t, g, wordnet=NoSynonyms()) for t, g in pairs),
    }


json.dump([score(*pair) for pair in json.load(sys.stdin.buffer)], sys.stdout)

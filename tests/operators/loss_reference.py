"""Writes loss_reference.txt: the log loss, its gradient and its probabilities, from mpmath.

Run as: python tests/operators/loss_reference.py > tests/operators/loss_reference.txt
"""

import random

import mpmath  # type: ignore[import-untyped]

# Enough digits that 1 + exp(-700) still holds the small term in full.
mpmath.mp.dps = 400


def reference(margin: float, nu: float, label: int, scores: list[float]) -> list[list[float]]:
    """The loss, gradient and probabilities, straight from their definitions."""
    z = [mpmath.mpf(score) for score in scores]
    terms = [mpmath.exp(nu * (z[k] - z[label] + (k != label) * margin)) for k in range(len(z))]
    loss = mpmath.log(sum(terms)) / nu
    gradient = [term / sum(terms) - (k == label) for k, term in enumerate(terms)]
    powers = [mpmath.exp(nu * score) for score in z]
    softmax = [power / sum(powers) for power in powers]
    odds = [u * (1 - u + mpmath.exp(-mpmath.mpf(nu) * margin) * u) for u in softmax]
    parts = [[loss], gradient, [value / sum(odds) for value in odds]]
    return [[float(value) for value in part] for part in parts]


def main() -> None:
    generator = random.Random(2013)
    print("# margin nu label | scores | loss | gradient | probabilities; by loss_reference.py")
    for margin, nu in [(0.0, 1.0), (1.0, 1.0), (1.0, 2.0), (0.3, 7.0), (1.0, 100.0), (5.0, 0.001)]:
        for spread in [1e-9, 0.1, 1.0, 5.0, 40.0, 250.0]:
            for classes in [2, 3, 6]:
                scores = [float(f"{generator.uniform(-1, 1) * spread / nu:.3g}") for _ in range(classes)]
                for label in sorted({scores.index(max(scores)), generator.randrange(classes)}):
                    parts = [[margin, nu, label], scores, *reference(margin, nu, label, scores)]
                    print(" | ".join(" ".join(map(repr, part)) for part in parts))


if __name__ == "__main__":
    main()

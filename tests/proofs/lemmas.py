#!/usr/bin/env python3
"""Proves, with z3, formulas that the operators implement, and refutes a wrong variant of each.

The lemmas are about real numbers. They say nothing of the Rust code or of rounding.
Fractional powers are made polynomial by naming a root: for q = m/k, |w| = a^k and |w|^q = a^m.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from typing import Any

import z3  # type: ignore[import-untyped]

# A z3 expression; the package has no type annotations.
Term = Any
# Builds the claim, or with `wrong` set, its faulty variant.
Lemma = Callable[[bool], Term]


def larger(a: Term, b: Term) -> Term:
    return z3.If(a >= b, a, b)


def power(base: Term, exponent: int) -> Term:
    return z3.Product([z3.RealVal(1)] + [base] * exponent)


def soft(v: Term, level: Term) -> Term:
    return z3.If(v > level, v - level, z3.If(v < -level, v + level, 0))


def l1(vector: Sequence[Term]) -> Term:
    return z3.Sum([z3.Abs(entry) for entry in vector])


def soft_threshold(wrong: bool) -> Term:
    """The soft threshold minimises (x - v)²/2 + t|x|. Wrong: the hard threshold does."""
    v, t, y = z3.Reals("v t y")
    x = z3.If(z3.Abs(v) > t, v, 0) if wrong else soft(v, t)
    return z3.Implies(t >= 0, power(x - v, 2) / 2 + t * z3.Abs(x) <= power(y - v, 2) / 2 + t * z3.Abs(y))


def exclusive_level(size: int, wrong: bool) -> Term:
    """The level max_k t S_k / (1 + tk) is t times the l1 norm of the vector that it thresholds.

    S_k sums the k largest magnitudes. Wrong: the denominator is 1 + t for every k.
    """
    a, t = z3.RealVector("a", size), z3.Real("t")
    levels = z3.RealVector("level", size)
    falling = [a[k] >= (a[k + 1] if k + 1 < size else 0) for k in range(size)]
    defined = [levels[k] * (1 + t * (1 if wrong else k + 1)) == t * z3.Sum(a[: k + 1]) for k in range(size)]
    level = reduce(larger, levels)
    return z3.Implies(
        z3.And(t >= 0, *falling, *defined),
        level == t * z3.Sum([larger(entry - level, 0) for entry in a]),
    )


def exclusive_optimality(size: int, wrong: bool) -> Term:
    """A soft threshold at t times its own l1 norm minimises |x - v|²/2 + (t/2)|x|₁².

    Wrong: the level is half of that.
    """
    v, y, (t, level) = z3.RealVector("v", size), z3.RealVector("y", size), z3.Reals("t level")
    x = [soft(entry, level) for entry in v]
    distance = [z3.Sum([power(a - b, 2) for a, b in zip(point, v, strict=True)]) / 2 for point in (x, y)]
    given = z3.And(t >= 0, level >= 0, level == t * l1(x) / (2 if wrong else 1))
    return z3.Implies(given, distance[0] + t * power(l1(x), 2) / 2 <= distance[1] + t * power(l1(y), 2) / 2)


def majorisers(m: int, k: int, wrong: bool) -> Term:
    """|w|^q ≤ linear bound ≤ quadratic bound, all equal at |w| = |η|. Wrong: slope q, not q/2."""
    (a, e), q = z3.Reals("a e"), z3.Q(m, k)
    # All three are multiplied by |η|^(2 - q).
    exact = power(a, m) * power(e, 2 * k - m)
    linear = q * power(a, k) * power(e, k) + (1 - q) * power(e, 2 * k)
    share = q if wrong else q / 2
    quadratic = share * power(a, 2 * k) + (1 - share) * power(e, 2 * k)
    touching = z3.Implies(a == e, exact == quadratic)
    return z3.Implies(z3.And(a >= 0, e > 0), z3.And(exact <= linear, linear <= quadratic, touching))


def zero_threshold(m: int, k: int, wrong: bool) -> Term:
    """0 minimises (x - v)²/2 + t|x|^q up to v = β(2 - q)/(2 - 2q), and beyond that β beats it.

    Here β = b^k and β^(2 - q) = 2t(1 - q). Wrong: the threshold is 1% lower, where a non-zero
    stationary point already exists.
    """
    (v, b, y), q = z3.Reals("v b y"), z3.Q(m, k)
    t = power(b, 2 * k - m) / (2 - 2 * q)
    threshold = power(b, k) * (2 - q) / (2 - 2 * q) * (z3.Q(99, 100) if wrong else 1)

    def excess(root: Term) -> Term:
        return power(power(root, k) - v, 2) / 2 + t * power(root, m) - power(v, 2) / 2

    return z3.Implies(z3.And(v >= 0, b > 0, y >= 0), z3.If(v <= threshold, excess(y) >= 0, excess(b) < 0))


def lemmas() -> Iterator[tuple[str, Lemma]]:
    yield "soft threshold", soft_threshold
    for size in (2, 3, 4):
        yield f"exclusive level, {size} entries", partial(exclusive_level, size)
    yield "exclusive optimality, 2 entries", partial(exclusive_optimality, 2)
    for m, k in ((1, 2), (2, 3)):
        yield f"majorisers, q = {m}/{k}", partial(majorisers, m, k)
        yield f"zero threshold, q = {m}/{k}", partial(zero_threshold, m, k)


def verdict(claim: Term) -> str:
    solver = z3.SolverFor("QF_NRA")
    solver.set(timeout=300_000)
    solver.add(z3.Not(claim))
    return {"unsat": "proved", "sat": "refuted"}.get(str(solver.check()), "undecided")


def main() -> int:
    failed = False
    for name, lemma in lemmas():
        verdicts = verdict(lemma(False)), verdict(lemma(True))
        print(f"{name}: {verdicts[0]}; its wrong variant: {verdicts[1]}", flush=True)
        failed |= verdicts != ("proved", "refuted")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

"""MATLAB's 13 membership shapes, each defined once: value, derivatives, handles and rescaling.

Parameters come in MATLAB's order. The numerical methods broadcast, so one call serves every term of
a shape, or a whole population of them.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import Any

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.core.errors import AnfisError

Params = tuple[float, ...]
Point = tuple[float, float]
Curve = Callable[[Floats], Floats]

HALF_HEIGHT = math.sqrt(2 * math.log(2))  # a Gaussian is 0.5 this many sigmas from its centre
_NINE_TENTHS = math.log(9)  # the logistic function is 0.9 here


class Role(StrEnum):
    """How a parameter responds to a change of units."""

    POSITION = "position"
    WIDTH = "width"
    RATE = "rate"
    EXPONENT = "exponent"
    HEIGHT = "height"


class Shape(ABC):
    """One kind of membership function."""

    name: str
    label: str
    parameters: tuple[str, ...]
    roles: tuple[Role, ...]
    ordered = False  # the parameters are corners, from left to right
    one_sided = False  # it rises or falls but not both, so it cannot tile a range

    @abstractmethod
    def curve(self, *params: Any) -> Curve:
        """Membership as a function of x, with the work that does not depend on x already done."""

    @abstractmethod
    def log_gradient(self, x: Floats, *params: Any) -> tuple[Floats, ...]:
        """The derivative of log membership in each parameter; 0 where a corner shape is 0."""

    @abstractmethod
    def spanning(self, centre: float, half_width: float, count: int = 2) -> Params:
        """Parameters that cross 0.5 about ``half_width`` from ``centre``, as in a grid of ``count`` terms."""

    @abstractmethod
    def handles(self, params: Params) -> list[Point]:
        """The points by which the curve is dragged."""

    @abstractmethod
    def dragged(self, params: Params, handle: int, x: float, least: float) -> Params:
        """Legal parameters with that handle at or near ``x``, and no width under ``least``."""

    def value(self, x: Floats, *params: Any) -> Floats:
        """Membership at ``x``."""
        with np.errstate(over="ignore", divide="ignore"):
            return self.curve(*params)(x)

    def log_value(self, x: Floats, *params: Any) -> Floats:
        """Log membership: -inf only where membership is truly 0, never through underflow."""
        with np.errstate(divide="ignore"):
            return np.log(self.value(x, *params))

    def log_complement(self, x: Floats, *params: Any) -> Floats:
        """log(1 - membership), for NOT."""
        with np.errstate(divide="ignore"):
            return np.log(-np.expm1(self.log_value(x, *params)))

    def fault(self, params: Params) -> str | None:
        """Why these parameters are illegal, if they are."""
        if not all(map(math.isfinite, params)):
            return "its parameters must be finite numbers"
        if any(role is Role.WIDTH and value == 0 for role, value in zip(self.roles, params, strict=True)):
            return "its width cannot be 0"
        return None

    def rescaled(self, params: Sequence[float], scale: float, offset: float) -> Params:
        """The same curve on the axis ``scale * x + offset``, for a positive scale."""
        factors = {Role.POSITION: scale, Role.WIDTH: scale, Role.RATE: 1 / scale}
        return tuple(
            float(value * factors.get(role, 1.0) + (offset if role is Role.POSITION else 0.0))
            for role, value in zip(self.roles, params, strict=True)
        )


class Gaussian(Shape):
    name, label = "gaussmf", "Gaussian"
    parameters = ("width", "centre")
    roles = (Role.WIDTH, Role.POSITION)

    def curve(self, *params: Any) -> Curve:
        sigma, centre = params
        factor = -0.5 / np.square(sigma)

        def gaussian(x: Floats) -> Floats:
            exponent = np.asarray(x - centre)
            exponent *= exponent
            exponent *= factor
            return np.exp(exponent, out=exponent)

        return gaussian

    def log_value(self, x: Floats, *params: Any) -> Floats:
        sigma, centre = params
        squares: Floats = np.square(x - centre)
        squares *= -0.5 / np.square(sigma)
        return squares

    def log_gradient(self, x: Floats, *params: Any) -> tuple[Floats, ...]:
        sigma, centre = params
        by_sigma = x - centre
        by_centre = by_sigma * (1 / np.square(sigma))
        by_sigma *= by_centre
        by_sigma *= 1 / sigma
        return by_sigma, by_centre

    def spanning(self, centre: float, half_width: float, count: int = 2) -> Params:
        return half_width / HALF_HEIGHT, centre

    def handles(self, params: Params) -> list[Point]:
        reach, centre = abs(params[0]) * HALF_HEIGHT, params[1]
        return [(centre, 1.0), (centre - reach, 0.5), (centre + reach, 0.5)]

    def dragged(self, params: Params, handle: int, x: float, least: float) -> Params:
        sigma, centre = params
        if handle == 0:
            return sigma, x
        return max(centre - x if handle == 1 else x - centre, least) / HALF_HEIGHT, centre


class TwoSidedGaussian(Shape):
    name, label = "gauss2mf", "Two-sided Gaussian"
    parameters = ("left width", "left centre", "right width", "right centre")
    roles = (Role.WIDTH, Role.POSITION) * 2

    def curve(self, *params: Any) -> Curve:
        return lambda x: np.exp(self.log_value(x, *params))

    def log_value(self, x: Floats, *params: Any) -> Floats:
        s1, c1, s2, c2 = params
        return -0.5 * (np.square(np.minimum(x - c1, 0) / s1) + np.square(np.maximum(x - c2, 0) / s2))

    def log_gradient(self, x: Floats, *params: Any) -> tuple[Floats, ...]:
        s1, c1, s2, c2 = params
        left = GAUSSIAN.log_gradient(np.minimum(x, c1), s1, c1)
        return *left, *GAUSSIAN.log_gradient(np.maximum(x, c2), s2, c2)

    def spanning(self, centre: float, half_width: float, count: int = 2) -> Params:
        sigma = 0.4 * half_width / HALF_HEIGHT
        return sigma, centre - 0.6 * half_width, sigma, centre + 0.6 * half_width

    def handles(self, params: Params) -> list[Point]:
        left, right = GAUSSIAN.handles(params[:2]), GAUSSIAN.handles(params[2:])
        return [left[0], left[1], right[0], right[2]]

    def dragged(self, params: Params, handle: int, x: float, least: float) -> Params:
        if handle < 2:
            return *GAUSSIAN.dragged(params[:2], handle, x, least), *params[2:]
        return *params[:2], *GAUSSIAN.dragged(params[2:], 2 * (handle - 2), x, least)


class Bell(Shape):
    name, label = "gbellmf", "Generalised bell"
    parameters = ("width", "slope", "centre")
    roles = (Role.WIDTH, Role.EXPONENT, Role.POSITION)

    def curve(self, *params: Any) -> Curve:
        width, slope, centre = params

        def bell(x: Floats) -> Floats:
            power = np.square((x - centre) / width) ** slope
            power += 1
            return 1 / power

        return bell

    @staticmethod
    def _log_square(x: Floats, width: Any, centre: Any) -> Floats:
        return np.log(np.maximum(np.square((x - centre) / width), 1e-300))

    def log_value(self, x: Floats, *params: Any) -> Floats:
        width, slope, centre = params
        return -_softplus(slope * self._log_square(x, width, centre))

    def log_gradient(self, x: Floats, *params: Any) -> tuple[Floats, ...]:
        width, slope, centre = params
        log_square = self._log_square(x, width, centre)
        rest = _logistic(slope * log_square)  # 1 - membership
        distance = x - centre
        pull = 2 * slope * rest
        return pull / width, -rest * log_square, pull / np.where(distance == 0, np.inf, distance)

    def spanning(self, centre: float, half_width: float, count: int = 2) -> Params:
        return half_width, 2.0, centre

    def handles(self, params: Params) -> list[Point]:
        width, slope, centre = abs(params[0]), max(params[1], 0.1), params[2]
        shoulder = centre + width * math.exp(-_NINE_TENTHS / (2 * slope))
        return [(centre, 1.0), (centre - width, 0.5), (centre + width, 0.5), (shoulder, 0.9)]

    def dragged(self, params: Params, handle: int, x: float, least: float) -> Params:
        width, slope, centre = params
        if handle == 0:
            return width, slope, x
        if handle == 3:
            share = min(max((x - centre) / abs(width), 0.12), 0.98)
            return width, -_NINE_TENTHS / (2 * math.log(share)), centre
        return max(centre - x if handle == 1 else x - centre, least), slope, centre


def _softplus(z: Floats) -> Floats:
    # Several times faster than np.logaddexp.
    return np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))


def _logistic(z: Floats) -> Floats:
    return 1 / (1 + np.exp(np.minimum(-z, 709.0)))


class Sigmoids(Shape):
    """A product of logistic curves: one for ``sigmf``, two for ``psigmf``."""

    def __init__(self, name: str, label: str, signs: tuple[int, ...]) -> None:
        self.name, self.label, self._signs = name, label, signs
        self.one_sided = len(signs) == 1
        sides = ("",) if self.one_sided else ("left ", "right ")
        self.parameters = tuple(side + part for side in sides for part in ("slope", "centre"))
        self.roles = (Role.RATE, Role.POSITION) * len(signs)

    @staticmethod
    def _pairs(params: Sequence[Any]) -> list[tuple[Any, Any]]:
        return list(zip(params[::2], params[1::2], strict=True))

    def curve(self, *params: Any) -> Curve:
        pairs = self._pairs(params)
        return lambda x: np.asarray(math.prod(1 / (1 + np.exp(-a * (x - c))) for a, c in pairs))

    def log_value(self, x: Floats, *params: Any) -> Floats:
        return -np.asarray(sum(_softplus(-a * (x - c)) for a, c in self._pairs(params)))

    def log_complement(self, x: Floats, *params: Any) -> Floats:
        if self.one_sided:  # a sigmoid's complement is its mirror image, whose tail does not underflow
            return self.log_value(x, -params[0], params[1])
        return super().log_complement(x, *params)

    def log_gradient(self, x: Floats, *params: Any) -> tuple[Floats, ...]:
        gradient: list[Floats] = []
        for slope, centre in self._pairs(params):
            rest = _logistic(-slope * (x - centre))
            gradient += [rest * (x - centre), -rest * slope]
        return tuple(gradient)

    def spanning(self, centre: float, half_width: float, count: int = 2) -> Params:
        slope = 5 * count / (half_width * max(count - 1, 1))
        edges = (centre - half_width, centre + half_width)
        return tuple(v for sign, edge in zip(self._signs, edges, strict=False) for v in (sign * slope, edge))

    def handles(self, params: Params) -> list[Point]:
        return [
            point
            for slope, centre in self._pairs(params)
            for point in ((centre, 0.5), (centre + (_NINE_TENTHS / slope if slope else 0.0), 0.9))
        ]

    def dragged(self, params: Params, handle: int, x: float, least: float) -> Params:
        moved, first = list(params), handle - handle % 2
        if handle == first:
            moved[first + 1] = x
        else:
            reach = x - params[first + 1]
            moved[first] = math.copysign(_NINE_TENTHS / max(abs(reach), least), reach)
        return tuple(moved)


class SigmoidDifference(Sigmoids):
    def curve(self, *params: Any) -> Curve:
        return lambda x: np.exp(self.log_value(x, *params))

    def log_value(self, x: Floats, *params: Any) -> Floats:
        # |L(u) - L(v)| = L(max) L(-min) (1 - exp(-|u - v|)), which keeps its digits in both tails.
        u, v = (slope * (x - centre) for slope, centre in self._pairs(params))
        with np.errstate(divide="ignore"):
            apart = np.log(-np.expm1(-np.abs(u - v)))
        return apart - _softplus(-np.maximum(u, v)) - _softplus(np.minimum(u, v))

    def log_gradient(self, x: Floats, *params: Any) -> tuple[Floats, ...]:
        a1, c1, a2, c2 = params
        u, v = a1 * (x - c1), a2 * (x - c2)
        apart = np.sign(u - v) / np.expm1(np.clip(np.abs(u - v), 1e-12, 700))
        by_u = apart + (u > v) - _logistic(u)
        by_v = (v >= u) - apart - _logistic(v)
        return by_u * (x - c1), -by_u * a1, by_v * (x - c2), -by_v * a2


class Corners(Shape):
    """The shapes made of a rising edge, a falling edge or both, straight or S-curved."""

    ordered = True

    def __init__(self, name: str, label: str, levels: tuple[int, ...], *, smooth: bool = False) -> None:
        self.name, self.label, self._levels, self.smooth = name, label, levels, smooth
        self.one_sided = len(levels) == 2
        self.roles = (Role.POSITION,) * len(levels)
        last = len(levels) - 1
        # An edge is (index of its foot, index of its shoulder, +1 if it rises).
        self.edges = [edge for edge in ((0, 1, 1), (last, last - 1, -1)) if levels[edge[0]] == 0]
        self.parameters = {
            2: tuple("shoulder" if level else "foot" for level in levels),
            3: ("left foot", "peak", "right foot"),
            4: ("left foot", "left shoulder", "right shoulder", "right foot"),
        }[len(levels)]

    def ramps(self, *params: Any) -> list[tuple[Any, Any]]:
        """(foot, run) of each edge, whose height is ``(x - foot) / run`` held within 0 and 1.

        A vertical edge becomes a ramp one floating-point step wide, so that no caller needs a special case.
        """
        ramps = []
        for foot_index, shoulder_index, sign in self.edges:
            foot, shoulder = np.asarray(params[foot_index]), np.asarray(params[shoulder_index])
            with np.errstate(invalid="ignore"):
                vertical = ~(sign * (shoulder - foot) > 0)
            # An infinite corner is a shoulder that never falls.
            step = np.where(np.isinf(foot), sign * -1e300, (foot + shoulder) / 2)
            below = np.nextafter(step, -sign * np.inf) - sign * 1e-300
            above = np.nextafter(step, sign * np.inf) + sign * 1e-300
            # linzmf alone is 0, not 1, on its vertical edge.
            low, high = (step, above) if self.name == "linzmf" else (below, step)
            vertical |= np.isinf(foot)
            foot = np.where(vertical, low, foot)
            ramps.append((foot, np.where(vertical, high, shoulder) - foot))
        return ramps

    def curve(self, *params: Any) -> Curve:
        (first_foot, first_run), *others = ramps = self.ramps(*params)
        zero, one = np.array(0, first_run.dtype), np.array(1, first_run.dtype)  # quicker than floats
        # The edges of a proper triangle meet at 1, so they need no cap.
        is_peaked = len(params) == 3 and np.all(
            (-np.inf < params[0]) & (params[0] <= params[1]) & (params[1] <= params[2]) & (params[2] < np.inf)
        )

        def straight(x: Floats) -> Floats:
            lowest: Floats = (x - first_foot) / first_run
            for foot, run in others:
                lowest = np.minimum(lowest, (x - foot) / run)
            return np.maximum(lowest, zero) if is_peaked else lowest.clip(zero, one)

        def curved(x: Floats) -> Floats:
            return np.asarray(math.prod(_s_curve(np.clip((x - foot) / run, 0, 1)) for foot, run in ramps))

        return curved if self.smooth else straight

    def log_gradient(self, x: Floats, *params: Any) -> tuple[Floats, ...]:
        ramps = self.ramps(*params)
        with np.errstate(over="ignore"):
            heights = [np.clip((x - foot) / run, 0, 1) for foot, run in ramps]
        lowest = np.minimum(heights[0], heights[-1])
        gradient = [np.zeros_like(lowest) for _ in params]
        for (foot, shoulder, _), (_, run), height in zip(self.edges, ramps, heights, strict=True):
            active = (lowest > 0) & (height < 1) & (self.smooth | (height == lowest))
            t = np.where(active, height, 0.5)
            steepness = 4 * np.minimum(t, 1 - t) / _s_curve(t) if self.smooth else 1 / t
            by_height = active * steepness / run
            gradient[foot] = gradient[foot] + by_height * (t - 1)
            gradient[shoulder] = gradient[shoulder] - by_height * t
        return tuple(gradient)

    def fault(self, params: Params) -> str | None:
        open_ends = {
            index
            for foot, shoulder, sign in self.edges
            if params[foot] == -sign * math.inf and not self.one_sided
            for index in (foot, shoulder)
            if params[index] == params[foot]
        }
        if not all(math.isfinite(value) or index in open_ends for index, value in enumerate(params)):
            return "its parameters must be finite numbers"
        if not self.smooth and any(
            sign * params[foot] > sign * params[top] for foot, top, sign in self.edges
        ):
            return "its corners must run from left to right"
        return None

    def spanning(self, centre: float, half_width: float, count: int = 2) -> Params:
        offsets = {(0, 1): (-2, 0), (1, 0): (0, 2), (0, 1, 0): (-2, 0, 2)}.get(self._levels)
        return tuple(centre + offset * half_width for offset in offsets or (-1.4, -0.6, 0.6, 1.4))

    def handles(self, params: Params) -> list[Point]:
        return [(corner, float(level)) for corner, level in zip(params, self._levels, strict=True)]

    def dragged(self, params: Params, handle: int, x: float, least: float) -> Params:
        # A corner pushes its neighbours along, so one hidden under another can still be moved.
        moved = [min(corner, x) if index < handle else max(corner, x) for index, corner in enumerate(params)]
        moved[handle] = x
        return tuple(sorted(moved))


def _s_curve(t: Floats) -> Floats:
    return np.where(t <= 0.5, 2 * t * t, 1 - 2 * (1 - t) * (1 - t))


GAUSSIAN = Gaussian()

SHAPES: dict[str, Shape] = {
    shape.name: shape
    for shape in (
        Corners("trimf", "Triangle", (0, 1, 0)),
        Corners("trapmf", "Trapezoid", (0, 1, 1, 0)),
        GAUSSIAN,
        TwoSidedGaussian(),
        Bell(),
        Sigmoids("sigmf", "Sigmoid", (1,)),
        SigmoidDifference("dsigmf", "Difference of sigmoids", (1, 1)),
        Sigmoids("psigmf", "Product of sigmoids", (1, -1)),
        Corners("smf", "S-shaped", (0, 1), smooth=True),
        Corners("zmf", "Z-shaped", (1, 0), smooth=True),
        Corners("pimf", "Pi-shaped", (0, 1, 1, 0), smooth=True),
        Corners("linsmf", "Linear S", (0, 1)),
        Corners("linzmf", "Linear Z", (1, 0)),
    )
}


def shape_named(name: str) -> Shape:
    """The shape that MATLAB calls ``name``."""
    if name not in SHAPES:
        raise AnfisError(f"'{name}' is not a built-in membership function. Use one of: {', '.join(SHAPES)}.")
    return SHAPES[name]

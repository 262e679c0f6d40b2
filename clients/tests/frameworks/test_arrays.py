"""The functions, against those of the frameworks and of SciPy."""

import inspect
import itertools

import brickfft
import numpy as np
import pytest
import scipy.fft
from adapters import adjoint_by_matrix, assert_near, in_both
from support import random_array

NORMS = None, "backward", "ortho", "forward"
FAMILIES = "fft", "ifft", "rfft", "irfft"
# A suffix, the input's shape, and the lengths and axes. Each pads or crops, or has an odd length.
CALLS = [
    ("", (3, 8), (None, -1)),
    ("", (7, 2), (7, 0)),
    ("2", (2, 5, 6), ((4, 9), (-2, -1))),
    ("n", (4, 3, 5), ((6, 3), (2, 0))),
    ("n", (3, 4, 5), (None, None)),
]


def type_for(family, double=True):
    return {True: "f8", False: "f4"}[double] if family == "rfft" else "c16" if double else "c8"


def for_all_norms(framework, function, *arguments):
    """One result holds them all, so that JAX compiles once."""
    return lambda x: framework.math.stack([function(x, *arguments, norm=norm) for norm in NORMS])


def compare(framework, ours, theirs, x):
    y = random_array(*(lambda value: (value.shape, value.dtype))(framework.numpy(theirs(x))), 1)
    got, wanted = (framework.value_and_adjoint(f, x, framework.array(y)) for f in (ours, theirs))
    for pair in zip(got, wanted, strict=True):
        assert_near(framework, *pair)


@in_both
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("suffix", "shape", "arguments"), CALLS)
def test_values_and_gradients_are_the_frameworks_own(framework, family, suffix, shape, arguments):
    x = framework.array(random_array(shape, type_for(family, double=suffix != "2")))
    ours, theirs = (
        framework.compile(function) if framework.__name__ == "Jax" else function
        for module in (framework.ours, framework.own)
        for function in [for_all_norms(framework, getattr(module, family + suffix), *arguments)]
    )
    compare(framework, ours, theirs, x)


@in_both
@pytest.mark.parametrize("name", ["dctn", "idctn", "dstn", "idstn"])
@pytest.mark.parametrize("type", [1, 2, 3, 4])
def test_cosines_and_sines_are_scipys(framework, name, type):
    x, arguments = random_array((4, 2, 3), "f8"), (type, (3, 4), (0, 2))

    def reference(x):
        return np.stack([getattr(scipy.fft, name)(x, *arguments, norm=norm) for norm in NORMS])

    y = random_array(reference(x).shape, "f8", 1)
    ours = for_all_norms(framework, getattr(framework.ours, name), *arguments)
    value, adjoint = framework.value_and_adjoint(ours, framework.array(x), framework.array(y))
    assert_near(framework, value, reference(x))
    assert_near(framework, adjoint, adjoint_by_matrix(reference, x, y))


@in_both
def test_a_cosine_of_complex_data_takes_the_parts_separately(framework):
    def reference(x):
        return sum(
            u * scipy.fft.dctn(part, 3, norm="ortho") for u, part in ((1, x.real), (1j, x.imag))
        )

    x, y = (random_array((3, 4), "c16", seed) for seed in (0, 1))
    value, adjoint = framework.value_and_adjoint(
        lambda x: framework.ours.dctn(x, 3, norm="ortho"), framework.array(x), framework.array(y)
    )
    assert_near(framework, value, reference(x))
    assert_near(framework, adjoint, adjoint_by_matrix(reference, x, y))


@in_both
@pytest.mark.parametrize("length", [1, 2, 3])
def test_the_shortest_real_lines(framework, length):
    def there_and_back(module):
        return lambda x: module.irfft(module.rfft(x) * (2 + 1j), length)

    x = framework.array(random_array((2, length), "f8"))
    compare(framework, there_and_back(framework.ours), there_and_back(framework.own), x)


def energy(framework, module, shape):
    """A function that is not linear, through all four kinds."""

    def function(x):
        spectrum = module.rfftn(x, norm="ortho")
        field = module.irfftn(spectrum * spectrum, shape, norm="forward")
        return (abs(module.ifft(module.fft2(field) ** 2)) ** 2).sum()

    return function


@in_both
@pytest.mark.parametrize("shape", [(3, 4), (2, 5)])
def test_second_derivatives_in_all_four_orders(framework, shape):
    x, v = (framework.array(random_array(shape, "f8", seed)) for seed in (0, 1))

    def derivatives(module):
        function = energy(framework, module, shape)

        def forward(f):
            return lambda x: framework.jvp(f, (x,), (v,))[1]

        def all_four(x):
            return [
                forward(forward(function))(x),
                forward(framework.grad(function))(x),
                framework.grad(forward(function))(x),
                framework.grad(lambda x: (framework.grad(function)(x) * v).sum())(x),
            ]

        return (framework.compile(all_four) if framework.__name__ == "Jax" else all_four)(x)

    for got, wanted in zip(derivatives(framework.ours), derivatives(framework.own), strict=True):
        np.testing.assert_allclose(framework.numpy(got), framework.numpy(wanted), rtol=1e-11)


@in_both
def test_vmap_over_any_axis(framework):
    x = framework.array(random_array((3, 4, 5, 6), "f8"))
    for outer, inner in itertools.product((0, 1, 3), (0, 2)):

        def mapped(module, outer=outer, inner=inner):
            def function(x):
                return module.irfft(module.rfft2(x, None, (1, 0)), 5, 0)

            return framework.vmap(framework.vmap(function, inner), outer)(x)

        assert_near(framework, mapped(framework.ours), mapped(framework.own))


@in_both
def test_gradients_of_each_sample_when_compiled(framework):
    x = framework.array(random_array((3, 4, 5), "f8"))
    ours, theirs = (
        framework.vmap(framework.grad(energy(framework, module, (4, 5))))
        for module in (framework.ours, framework.own)
    )
    got = framework.numpy(framework.compile(ours)(x))
    np.testing.assert_allclose(got, framework.numpy(theirs(x)), rtol=1e-11)


@in_both
def test_types_are_promoted_as_the_framework_does(framework):
    for dtype, name in itertools.product(("?", "i4", "i8", "f4"), ("fft", "rfft", "irfft")):
        x = framework.array(np.arange(6).astype(dtype))
        assert_near(framework, getattr(framework.ours, name)(x), getattr(framework.own, name)(x))


@in_both
def test_many_axes_and_none(framework):
    x = random_array((2,) * 10 + (3,), "c16")
    assert_near(framework, framework.ours.fft(framework.array(x), None, 4), np.fft.fft(x, axis=4))
    assert_near(framework, framework.ours.fftn(framework.array(x), None, ()), x)
    assert framework.ours.rfft(framework.array(np.ones((0, 6)))).shape == (0, 4)
    assert_near(framework, framework.ours.fft(framework.array(np.ones(0)), 2), np.zeros(2, "c16"))
    with pytest.raises(Exception, match="more than 8 axes"):
        framework.numpy(framework.ours.fftn(framework.array(x)))


@in_both
@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("fft", (0,), "has 0 points"),
        ("fft", (None, 2), "does not have"),
        ("fft", (None, 0, "unitary"), "norm is 'unitary'"),
        ("fftn", ((2, 2, 2),), "does not have"),
        ("fftn", ((2,), (0, 1)), "1 lengths for 2 axes"),
        ("fftn", (None, (1, -1)), "must all differ"),
        ("rfft", (), "must be real"),
        ("irfft", (), "has 0 points"),
        ("irfftn", (None, ()), "at least one axis"),
        ("dctn", (5,), "type is 5"),
        ("dctn", (1,), "needs at least 2"),
    ],
)
def test_bad_arguments(framework, name, arguments, message):
    with pytest.raises(brickfft.ArgumentError, match=message):
        getattr(framework.ours, name)(framework.array(np.ones((3, 1), "c16")), *arguments)


@in_both
def test_arguments_have_the_frameworks_names_and_defaults(framework):
    for name in map("".join, itertools.product(FAMILIES, ("", "2", "n"))):
        theirs = getattr(framework.own, name)
        if inspect.isbuiltin(theirs):
            scope = {}
            exec(f"def {theirs.__doc__.split('->')[0].strip()}: pass", scope)
            theirs = scope[name]
        got, wanted = (
            [(p.name, p.kind, p.default) for p in inspect.signature(f).parameters.values()]
            for f in (getattr(framework.ours, name), theirs)
        )
        assert got == wanted

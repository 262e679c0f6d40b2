"""What only PyTorch has."""

import gc

import brickfft
import brickfft.torch as ours
import pytest
import torch
from adapters import Torch, assert_near
from brickfft import _torch_operators
from support import random_array


def tensor(shape, dtype="f8", seed=0):
    return torch.as_tensor(random_array(shape, dtype, seed))


def filtered(module):
    return lambda x: module.irfft2(2 * module.rfft2(x.sin()), x.shape[-2:], norm="ortho").cos()


def test_inductor_with_functions_and_a_plan():
    x, y = tensor((4, 5)), tensor((4, 5), seed=1)
    transposed = brickfft.Box([slice(None)] * 2, (8, 32))
    with ours.Plan((4, 5), "r2r", torch.float64, output=transposed) as plan:
        compiled = torch.compile(lambda x: filtered(ours)(plan.execute(x)), fullgraph=True)
        got = Torch.value_and_adjoint(compiled, x, y)
    wanted = Torch.value_and_adjoint(lambda x: filtered(torch.fft)(ours.dctn(x)), x, y)
    torch.testing.assert_close(got, wanted, rtol=1e-12, atol=1e-12)


def test_one_graph_serves_all_lengths_of_a_parity():
    compiled = torch.compile(filtered(ours), backend="aot_eager", fullgraph=True, dynamic=True)
    for stance, shapes in ("default", [(3, 6), (4, 7)]), ("fail_on_recompile", [(5, 8), (6, 9)]):
        for x in map(tensor, shapes):
            with torch.compiler.set_stance(stance):
                got = Torch.value_and_adjoint(compiled, x, x)
            torch.testing.assert_close(got, Torch.value_and_adjoint(filtered(torch.fft), x, x))


def test_the_operators_pass_pytorchs_own_checks():
    x = tensor((3, 5)).requires_grad_()
    torch.library.opcheck(torch.ops.brickfft.transform, (x, "r2c", "dft", [-1], True, 0.5, 0.0))
    with ours.Plan((3, 5), "r2c") as plan:
        torch.library.opcheck(torch.ops.brickfft.execute, (x.detach(), [], plan._name, 0, False))
        for function in ours.rfft2, lambda x: ours.dstn(x, 3, norm="ortho"), plan.execute:
            assert torch.autograd.gradcheck(function, x, check_forward_ad=True)
            assert torch.autograd.gradgradcheck(function, x, check_fwd_over_rev=True)


def test_an_exported_graph_can_be_trained():
    class Model(torch.nn.Module):
        forward = staticmethod(filtered(ours))

    x = tensor((3, 4))
    exported = torch.export.export(Model(), (x,)).module()
    wanted = Torch.value_and_adjoint(filtered(torch.fft), x, x)
    torch.testing.assert_close(Torch.value_and_adjoint(exported, x, x), wanted)


def test_views_are_read_where_they_lie(monkeypatch):
    seen, run = [], _torch_operators.lib.bfft_frameworks_transform

    def spy(wanted, *addresses):
        seen.append(addresses[:2])
        run(wanted, *addresses)

    monkeypatch.setattr(_torch_operators.lib, "bfft_frameworks_transform", spy)
    x = tensor((6, 5, 8), "c16")
    for view in x, x.permute(2, 0, 1), x[1:, ::2, 3:], x.unfold(2, 4, 1), x.imag:
        result = ours.irfft(view, 4) if view.is_complex() else ours.rfft(view, 4)
        wanted = torch.fft.irfft(view, 4) if view.is_complex() else torch.fft.rfft(view, 4)
        assert seen[-1] == (view.data_ptr(), result.data_ptr())
        assert_near(Torch, result, wanted)


def test_lazy_conjugates_signs_and_repeats():
    x = tensor((1, 6), "c16")
    with ours.Plan((4, 6), axis_kinds=("batch", "dft")) as plan:
        for view in x.expand(4, 6), x.repeat(4, 1).conj(), x.repeat(4, 1)._neg_view():
            assert_near(Torch, ours.fft(view), torch.fft.fft(view))
            assert_near(Torch, plan.execute(view), torch.fft.fft(view))


def test_out():
    x, out = tensor(6), torch.empty(0, dtype=torch.complex128)
    assert ours.rfft(x, out=out) is out
    assert_near(Torch, out, torch.fft.rfft(x))
    with pytest.raises(brickfft.ArgumentError, match="out has the type"):
        ours.fft(x, out=x.clone())
    with pytest.raises(brickfft.ArgumentError, match="has no derivative"):
        ours.rfft(x.requires_grad_(), out=out)


def test_a_graph_keeps_its_plan_alive():
    x = tensor(4).requires_grad_()
    total = ours.Plan(4, "r2r", axis_kinds="batch", scale=3).execute(x).sum()
    gc.collect()
    total.backward()
    assert x.grad.tolist() == [3] * 4


def test_more_shapes_than_the_cache_holds():
    for length in [*range(1, 40), 1, 39]:
        x = tensor(length, "c16")
        assert_near(Torch, ours.fft(x), torch.fft.fft(x))
    brickfft.clear_cache()
    assert_near(Torch, ours.fft(x), torch.fft.fft(x))

"""Gives every binding its group and number: from the explicit map, else from the scheme."""

from typing import Final

from dxbc2wgsl.diagnostics import OptionsError
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir.resources import (
    AFTER_EVERY_REGISTER,
    DEPTH_BUFFER,
    GROUPSHARED,
    SHARED_BUFFER,
    TABLE,
)
from dxbc2wgsl.layout.variables import BoundVariable, Layout
from dxbc2wgsl.options import Options
from dxbc2wgsl.options.keys import resource_keys
from dxbc2wgsl.webgpu.pipelines import merge_entries

HOST_VALUES_KEY: Final = "host-values"

# These lay out the binding scheme "slots". Each class of register has the numbers from its entry in
# `_FIRST` up to the next entry.
_CLASSES: Final = "bstu"
_FIRST: Final = [0, 16, 32, 160, 224]
_FIRST_COUNTER: Final = 224
_HOST_VALUES: Final = 288
_UNDECLARED: Final = {DEPTH_BUFFER: 289, SHARED_BUFFER: 290, GROUPSHARED: 291, TABLE: 292}
_FIRST_SPARE: Final = 320
_DENSE_CLASSES: Final = "btsu"

_UNNUMBERED: Final = -1
_GROUP_SHIFT: Final = 32
_FEW: Final = 8


class Request:
    """A binding to be numbered, for one stage."""

    def __init__(self, stage: str, bound: BoundVariable, keys: list[str]) -> None:
        self.stage = stage
        self.bound = bound
        self.keys = keys  # empty if there is no explicit map to look in
        self.is_explicit = False


def binding_keys(layout: Layout, bound: BoundVariable) -> list[str]:
    """Returns the keys by which the `bindings` option may name a binding, most specific first."""
    resource = bound.resource
    if resource is None:
        return [resource_keys(layout.source_stage, HOST_VALUES_KEY, 0, None)[1], HOST_VALUES_KEY]
    suffix = key_suffix(bound)
    keys = resource_keys(layout.source_stage, resource.label, resource.space, resource.name)
    return [key + suffix for key in keys]


def key_suffix(bound: BoundVariable) -> str:
    return "." + bound.role if bound.role else ""


def number_bindings(layouts: list[Layout]) -> None:
    """Numbers and sorts the bindings of one shader, or of the two shaders of a pair."""
    options = layouts[0].options
    is_plain = options.binding_scheme == "slots" and not options.bindings and not options.shifts
    if not (is_plain and _take_fixed_numbers(layouts, options)):
        requests = [
            Request(each.stage, bound, binding_keys(each, bound))
            for each in layouts
            for bound in each.bindings
        ]
        number_requests(requests, options, len(layouts) > 1)
    for layout in layouts:
        _sort(layout.bindings)


def _take_fixed_numbers(layouts: list[Layout], options: Options) -> bool:
    """Gives each binding its register's fixed number. Returns False if one has none, or clashes."""
    for layout in layouts:
        group = 1 if layout.stage == "fragment" else 0
        numbers: list[int] = []
        for bound in layout.bindings:
            bound.group = group
            bound.binding = _fixed_number(bound, options, False)
            if bound.binding == _UNNUMBERED or bound.binding in numbers:
                return False
            numbers.append(bound.binding)
    return True


def _fixed_number(bound: BoundVariable, options: Options, may_shift: bool) -> int:
    resource = bound.resource
    if resource is None:
        return _HOST_VALUES
    register = resource.register
    if register >= AFTER_EVERY_REGISTER or resource.address_space is spaces.TABLE:
        return _UNDECLARED[resource.label]
    if resource.space:
        return _UNNUMBERED
    if bound.role:
        is_counter = bound.kind == "counter" and register < _HOST_VALUES - _FIRST_COUNTER
        return _FIRST_COUNTER + register if is_counter else _UNNUMBERED
    if may_shift and resource.address_space.prefix in options.shifts:
        return options.shifts[resource.address_space.prefix] + register
    kind = _CLASSES.find(resource.address_space.prefix)
    number = _FIRST[kind] + register
    return number if number < _FIRST[kind + 1] else _UNNUMBERED


def number_requests(requests: list[Request], options: Options, share_a_group: bool) -> None:
    """Numbers the requests. `share_a_group` lets the dense scheme put every stage in group 0."""
    is_dense = options.binding_scheme == "dense"
    requests.sort(key=_order)
    holders: dict[int, list[Request]] = {}
    waiting = []
    for request in requests:
        bound = request.bound
        bound.group = int(request.stage == "fragment" and not (is_dense and share_a_group))
        bound.binding = _UNNUMBERED if is_dense else _fixed_number(bound, options, True)
        for key in request.keys:
            if key in options.bindings:
                bound.group, bound.binding = options.bindings[key]
                request.is_explicit = True
                break
        resource = bound.resource
        is_ours = resource is None or bound.kind == "counter" or resource.label in _UNDECLARED
        if bound.binding == _UNNUMBERED or (is_ours and not request.is_explicit):
            waiting.append(request)
        else:
            _hold(holders, request)

    # Every number in the map is reserved, as the other shader of a pair may use it.
    taken = set(holders) | {_place(group, binding) for group, binding in options.bindings.values()}
    spare = [0, 0] if is_dense else [_FIRST_SPARE, _FIRST_SPARE]
    for request in waiting:
        bound = request.bound
        while bound.binding == _UNNUMBERED or _place(bound.group, bound.binding) in taken:
            bound.binding = spare[bound.group]
            spare[bound.group] += 1
        taken.add(_place(bound.group, bound.binding))


def _place(group: int, binding: int) -> int:
    return group << _GROUP_SHIFT | binding


def _order(request: Request) -> tuple[bool, int, int, int, int, str, str]:
    bound = request.bound
    resource = bound.resource
    is_later = request.stage == "fragment"
    if resource is None:
        return is_later, len(_DENSE_CLASSES), 0, 0, 0, "", ""
    kind = _DENSE_CLASSES.find(resource.address_space.prefix)
    layer = bound.layer or 0
    return is_later, kind, resource.space, resource.register, layer, bound.role, request.keys[0]


def _hold(holders: dict[int, list[Request]], request: Request) -> None:
    """Claims the request's binding number, and raises an error if it clashes.

    Two stages may share a number if the `bindings` option says so and one entry can serve both.
    """
    bound = request.bound
    others = holders.setdefault(_place(bound.group, bound.binding), [])
    for other in others:
        if other.stage == request.stage or not (other.is_explicit and request.is_explicit):
            reason = "move one with `bindings` or `shifts`"
        elif merge_entries(bound.entry(), other.bound.entry()) is None:
            reason = "they are bound as different types, so give each a key with `vs:` or `ps:`"
        else:
            continue
        raise OptionsError(
            "binding-clash",
            f"{_label(other)} and {_label(request)} are both at group {bound.group}, "
            f"binding {bound.binding}: {reason}",
        )
    others.append(request)


def _label(request: Request) -> str:
    resource = request.bound.resource
    if resource is None:
        return f"the {request.stage} shader's {HOST_VALUES_KEY}"
    space = f".space{resource.space}" if resource.space else ""
    return f"the {request.stage} shader's {resource.label}{space}{key_suffix(request.bound)}"


def _sort(bindings: list[BoundVariable]) -> None:
    """Most shaders have a few, for which inserting is several times as fast as `sort` is."""
    if len(bindings) > _FEW:
        bindings.sort(key=_sort_key)
        return
    for end in range(1, len(bindings)):
        at, bound = end, bindings[end]
        while at and _sort_key(bindings[at - 1]) > _sort_key(bound):
            bindings[at], at = bindings[at - 1], at - 1
        bindings[at] = bound


def _sort_key(bound: BoundVariable) -> int:
    return _place(bound.group, bound.binding)

"""One numbering for the bindings of many shaders."""

from dxbc2wgsl.layout.bindings import Request, binding_keys, key_suffix, number_requests
from dxbc2wgsl.layout.variables import Layout
from dxbc2wgsl.options import Options


class SharedBindings:
    """Numbers many shaders' bindings together. It keeps one request for each distinct binding."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._requests: dict[str, Request] = {}  # by register and name
        self._unfit_names: set[str] = set()  # keys by name that could mean several bindings
        # Bindings that the options already place. Each is kept under the most specific key that
        # could name it, so that a key which is added here cannot override it.
        self._kept: dict[str, tuple[int, int]] = {}

    def add(self, layout: Layout) -> None:
        seen: set[str] = set()
        for bound in layout.bindings:
            keys = binding_keys(layout, bound)
            request = Request(layout.stage, bound, keys)
            name = "" if bound.resource is None else bound.resource.name or ""
            mapped = [key for key in keys if key in self._options.bindings]
            if not mapped:
                self._requests.setdefault(f"{_register_key(request)} {keys[0]}", request)
            elif name and keys[0].endswith(mapped[0]):
                self._kept[keys[0]] = self._options.bindings[mapped[0]]
            else:
                self._kept[_register_key(request)] = self._options.bindings[mapped[0]]
                self._unfit_names.add(keys[0])
            if keys[0] in seen or not _is_plain_name(name):
                self._unfit_names.add(keys[0])
            seen.add(keys[0])

    def finish(self) -> dict[str, tuple[int, int]]:
        """Returns the group and number for each key, in the form of the `bindings` option.

        The dense scheme numbers by name, since each variant of a shader gets its own registers.
        """
        by_name = self._options.binding_scheme == "dense"
        chosen: dict[str, Request] = {}
        for _, request in sorted(self._requests.items()):
            key = request.keys[0]
            if not by_name or key in self._unfit_names:
                key = _register_key(request)
            chosen.setdefault(key, request)
        # What runs in compute is in no pipeline with the others, so it can reuse their numbers.
        for prefixes in ("vs: ps:", "cs:", "gs:", "hs:", "ds:"):
            requests = [each for each in chosen.values() if each.keys[0][:3] in prefixes]
            number_requests(requests, self._options, True)
        numbered = {key: (each.bound.group, each.bound.binding) for key, each in chosen.items()}
        return {**self._options.bindings, **numbered, **self._kept}


def _register_key(request: Request) -> str:
    resource = request.bound.resource
    if resource is None:
        return request.keys[0]
    prefix = request.keys[0][:3]
    return f"{prefix}{resource.label}.space{resource.space}{key_suffix(request.bound)}"


def _is_plain_name(name: str) -> bool:
    """Whether it is valid as an option's key, and does not look like a register."""
    is_register = name[:1] in "bstu" and name[1:].partition(".")[0].isdigit()
    return bool(name) and name == name.strip() and not is_register

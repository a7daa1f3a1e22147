"""Disjoint sets of names."""


class Groups:
    """Union-find, in which a group is known by its alphabetically first member."""

    def __init__(self) -> None:
        self._parent: dict[str, str] = {}

    def find(self, name: str) -> str:
        while (parent := self._parent.get(name, name)) != name:
            self._parent[name] = name = self._parent.get(parent, parent)
        return name

    def join(self, *names: str) -> str:
        first, *rest = sorted({self.find(name) for name in names})
        self._parent.update(dict.fromkeys(rest, first))
        return first

"""How `make lab` opens and saves a pair. Left to itself, Jupytext would trust the newer file."""

from pathlib import Path
from typing import Any

from jupytext import AsyncTextFileContentsManager
from tornado.web import HTTPError

from .pairs import Pair, PairError, is_paired, stamp


class PairedContents(AsyncTextFileContentsManager):
    _saves_under_way = 0

    async def get(
        self, path: str, content: bool = True, type: Any = None, *more: Any, **options: Any
    ) -> Any:
        file = Path(path.strip("/"))
        opening = content and type != "file" and not self._saves_under_way
        if opening and is_paired(file) and file.exists():
            try:
                Pair(file.stem).sync()
            except PairError as error:
                raise HTTPError(409, "%s", error) from None
        return await super().get(path, content, type, *more, **options)

    async def save(self, model: dict[str, Any], path: str = "") -> Any:
        # A save writes both files, so at that moment they agree.
        if model["type"] == "notebook" and is_paired(Path(path.strip("/"))):
            stamp(model["content"])
        self._saves_under_way += 1
        try:
            return await super().save(model, path)
        finally:
            self._saves_under_way -= 1

"""How `make lab` opens and saves a pair. Left to itself, Jupytext would trust the newer file."""

from collections import defaultdict
from os.path import relpath
from pathlib import Path
from secrets import token_hex
from typing import Any, ClassVar

import nbformat
from jupytext import AsyncTextFileContentsManager
from tornado.web import HTTPError

from .cells import KERNEL, digest
from .pairs import Pair, PairError, is_paired, keep_copy

# Lab sends a notebook's metadata back with each save. This key tells one tab from another.
TAB = "opened_as"
Model = dict[str, Any]


class PairedContents(AsyncTextFileContentsManager):
    # What each notebook tab, and the text editor of each file, has held.
    _seen: ClassVar[defaultdict[object, set[Any]]] = defaultdict(set)

    def _file(self, path: str) -> Path:
        return Path(relpath(self._get_os_path(path.strip("/"))))

    def exists(self, path: str) -> bool:
        """Either file of a pair takes the name for both, so Lab asks before it reuses one."""
        file = self._file(path)
        return file.exists() or (is_paired(file) and bool(Pair(file).stored))

    async def get(self, path: str, content: bool = True, type: Any = None, **options: Any) -> Model:
        path, file = path.strip("/"), self._file(path)
        if not (is_paired(file) and (stored := (pair := Pair(file)).stored)):
            return await super().get(path, content, type, **options)
        present = file if file in stored else next(iter(stored))
        model = self._base_model(path.removesuffix(file.suffix) + present.suffix)
        if content and type == "file":
            model = await super().get(path, content, type, **options)
            self._seen[file].add(stored[file])
        elif content:
            model.update(content=self._open(pair), format="json")
        model.update(type=type or "notebook", name=file.name, path=path)
        # Over both files, so that Lab notices an outside edit to either.
        return model | self._get_hash(b"".join(stored.values()))

    def _open(self, pair: Pair) -> nbformat.NotebookNode:
        from ipykernel.ipkernel import IPythonKernel

        try:
            notebook = pair.latest()
        except PairError as error:
            raise HTTPError(400, str(error)) from None
        self.mark_trusted_cells(notebook, pair.name)
        self._seen[notebook.metadata.setdefault(TAB, token_hex())].add(digest(notebook.cells))
        # What the kernel is about to report, or Lab would count its report as an edit.
        notebook.metadata.setdefault("kernelspec", KERNEL)
        notebook.metadata.language_info = IPythonKernel.language_info
        return notebook

    async def save(self, model: Model, path: str = "") -> Model:
        file, is_notebook = self._file(path), model["type"] == "notebook"
        writer = model["content"]["metadata"].pop(TAB, token_hex()) if is_notebook else file
        seen = self._seen[writer]
        if not is_paired(file):
            return await super().save(model, path)
        if is_notebook:
            notebook = nbformat.from_dict(model["content"])
            with self.perm_to_403():
                notices = Pair(file).write(notebook, seen)
            seen.add(digest(notebook.cells))
            self.check_and_sign(notebook, path)
        else:
            notices = [keep_copy(file)] if file.exists() and file.read_bytes() not in seen else []
            await super().save(model, path)
            seen.add(file.read_bytes())
        return await self.get(path, content=False) | {"notices": notices}

    async def rename_file(self, old_path: str, new_path: str) -> None:
        old, new = self._file(old_path), self._file(new_path)
        files = list(Pair(old).stored) if is_paired(old) else [old]
        # Lab would answer the usual 409 by replacing one file of the two.
        if (len(files) == 2 or is_paired(new)) and Pair(new).stored:
            raise HTTPError(400, f"Not renamed: the name {new.stem} is taken.")
        if len(files) == 2 and old.suffix != new.suffix:
            raise HTTPError(400, f"Not renamed: one of a pair must end in {old.suffix}.")
        await self.super.rename_file(old_path, new_path)
        for twin in set(files) - {old}:
            twin.rename(new.with_suffix(twin.suffix))

    async def restore_checkpoint(self, checkpoint_id: str, path: str) -> None:
        await super().restore_checkpoint(checkpoint_id, path)
        if is_paired(file := self._file(path)) and file.suffix == ".ipynb":
            Pair(file).write(nbformat.read(file, 4))

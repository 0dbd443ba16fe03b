"""Fetches a data set's raw file from the first of its sources that delivers."""

import hashlib
import http.client
import os
import shutil
import socket
import tempfile
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

import requests
import tenacity

from bakeoff.data.limits import refuse_oversize
from bakeoff.data.reading import read_table
from bakeoff.data.summary import Origin
from bakeoff.errors import BakeoffError, listing, nearest
from bakeoff.files import atomic, sha256
from bakeoff.locations import is_remote
from bakeoff.study.schema import Download, Reading, Source

# At a fixed commit, since PMLB has changed and renamed files.
PMLB = "https://github.com/EpistasisLab/pmlb/raw/7c1f4bdc00136dc2e55c87fa6b8ba6e8af6d1a68/datasets"
OPENML = "https://api.openml.org/api/v1/json"
_OPENML_ROLES = {
    "default_target_attribute": "target",
    "row_id_attribute": "identifier",
    "ignore_attribute": "ignored column",
}
_SKLEARN_SETS = ("breast_cancer", "diabetes", "digits", "iris", "wine")


@dataclass
class Fetched:
    """See `Origin`."""

    file_name: str
    roles: dict[str, str] = field(default_factory=dict)


# Writes the file at an address to a path, with a timeout.
Fetcher = Callable[[str, Path, float], Fetched]


def download(sources: list[Source], patience: Download, by_hand: str, destination: Path) -> Origin:
    """Write the raw file, and return where it came from."""
    problems, is_unreachable = [], False
    for source in sources:
        try:
            with atomic(destination) as partial:
                fetched = _fetch(source, patience, partial)
                return _verified(source, partial, fetched)
        except Exception as error:  # each client has errors of its own, and the next source may do
            is_local = not is_remote(source.location) or source.location.startswith("sklearn:")
            is_unreachable |= not (is_local or _is_unknown(error))
            problems.append(f"  {source.location}: {_cause(error)}")
    if is_unreachable:
        problems.append(
            f"Check the network and run again, or save the table by hand, with its header, as "
            f"{by_hand}. To try Bakeoff with no network, run `make demo` or `bakeoff run demo`."
        )
    raise BakeoffError("\n".join(["no source delivered it.", *problems]))


def _is_unknown(error: BaseException) -> bool:
    """OpenML answers 412 for an id that it does not have."""
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code in (404, 410, 412)
    return isinstance(error, BakeoffError) and "not found" in str(error)


def _cause(error: BaseException) -> str:
    if _is_unknown(error):
        return "there is no such data set. Check its name, id or address"
    if isinstance(error, requests.ConnectionError) and not isinstance(
        error, requests.exceptions.SSLError
    ):
        return "the server cannot be reached, or stopped answering"
    if isinstance(error, http.client.IncompleteRead | requests.exceptions.ChunkedEncodingError):
        return "the file was cut off"
    return str(error)


def _worth_retrying(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code >= 500 or error.response.status_code == 429
    return isinstance(error, OSError | http.client.HTTPException)


def _fetch(source: Source, patience: Download, path: Path) -> Fetched:
    fetcher, address = _fetcher(source.location)
    retrying = tenacity.Retrying(
        stop=tenacity.stop_after_attempt(patience.tries),
        wait=tenacity.wait_exponential(multiplier=min(1, patience.timeout / 10)),
        retry=tenacity.retry_if_exception(_worth_retrying),
        reraise=True,
    )
    previous = socket.getdefaulttimeout()
    socket.setdefaulttimeout(patience.timeout)  # the UCI and OpenML clients set none
    try:
        fetched = retrying(fetcher, address, path, patience.timeout)
    finally:
        socket.setdefaulttimeout(previous)
    if source.member or source.columns:
        _assemble(path, source.member, source.columns)
    return replace(fetched, file_name=source.member[0]) if source.member else fetched


def _assemble(path: Path, members: list[str], columns: list[str]) -> None:
    """Replace the file by a header line, if any, and its members, if any."""
    with tempfile.TemporaryFile(dir=path.parent) as joined:
        if columns:
            joined.write(",".join(f'"{column}"' for column in columns).encode() + b"\n")
        if members:
            with zipfile.ZipFile(path) as archive:
                entries = {PurePosixPath(info.filename).name: info for info in archive.infolist()}
                for at, member in enumerate(PurePosixPath(name).name for name in members):
                    if member not in entries:
                        raise BakeoffError(f"the zip has no {member!r}, only {listing(entries)}")
                    refuse_oversize(joined.tell() + entries[member].file_size)
                    joined.write((b"\n" if at else b"") + archive.read(entries[member]))
        else:
            joined.write(path.read_bytes())
        joined.seek(0)
        with path.open("wb") as file:
            shutil.copyfileobj(joined, file)


def _verified(source: Source, path: Path, fetched: Fetched) -> Origin:
    found = sha256(path)
    if source.sha256 and found not in source.sha256:
        raise BakeoffError(f"the file has changed: its SHA-256 is {found}, not the pinned one")
    with path.open("rb") as file:
        if file.read(200).lstrip().lower().startswith((b"<!doctype html", b"<html")):
            raise BakeoffError("this is a web page, not a table; use the address of the raw file")
    if source.shape:
        shape = read_table(path, fetched.file_name, Reading(header=True)).cells.shape
        if shape != source.shape:
            raise BakeoffError(f"the table has changed: its shape is {shape}, not {source.shape}")
    return Origin(location=source.location, sha256=found, **vars(fetched))


def _local(address: str, path: Path, timeout: float) -> Fetched:
    try:
        refuse_oversize(os.path.getsize(address))
        shutil.copyfile(address, path)
    except OSError as error:
        raise BakeoffError(f"{error.strerror}. Paths are relative to the study file.") from error
    return Fetched(Path(address).name)


def _url(address: str, path: Path, timeout: float) -> Fetched:
    with requests.get(address, stream=True, timeout=timeout) as reply, path.open("wb") as file:
        reply.raise_for_status()
        refuse_oversize(int(reply.headers.get("Content-Length", 0)))
        for chunk in reply.iter_content(1 << 20):
            file.write(chunk)
            refuse_oversize(file.tell())
    return Fetched(PurePosixPath(unquote(urlsplit(address).path)).name)


def _uci(address: str, path: Path, timeout: float) -> Fetched:
    from ucimlrepo import fetch

    if not address.isdigit():
        raise BakeoffError("a UCI id is a number, as in uci:697")
    fetch.API_BASE_URL = os.environ.get("BAKEOFF_UCI_API", fetch.API_BASE_URL)
    try:
        data = fetch.fetch_ucirepo(id=int(address)).data
    except fetch.DatasetNotFoundError as error:
        # The client raises this for a failed transfer too, which is worth another try.
        if isinstance(error.__context__, OSError):
            raise ConnectionError(str(error.__context__)) from error
        raise BakeoffError(str(error).partition(" Please select")[0]) from error
    except (ValueError, KeyError) as error:
        raise ConnectionError(f"the reply cannot be read ({error})") from error
    data.original.to_csv(path, index=False, compression=None)
    parts = {"identifier": data.ids, "target": data.targets}
    roles = {name: role for role, part in parts.items() if part is not None for name in part}
    return Fetched("data.csv", roles)


def _pmlb(address: str, path: Path, timeout: float) -> Fetched:
    root = os.environ.get("BAKEOFF_PMLB_URL", PMLB)
    try:
        return _url(f"{root}/{address}/{address}.tsv.gz", path, timeout)
    except requests.HTTPError as error:
        if not _is_unknown(error):
            raise
    renamed = f"_deprecated_{address}"  # as PMLB did with 35 of its sets
    return _url(f"{root}/{renamed}/{renamed}.tsv.gz", path, timeout)


def _openml(address: str, path: Path, timeout: float) -> Fetched:
    """The ARFF file itself, since scikit-learn's client reads neither sparse sets nor dates."""
    if not address.isdigit():
        raise BakeoffError("an OpenML id is a number, as in openml:31")
    reply = requests.get(
        f"{os.environ.get('BAKEOFF_OPENML_API', OPENML)}/data/{address}", timeout=timeout
    )
    reply.raise_for_status()
    about = reply.json()["data_set_description"]
    _url(about["url"], path, timeout)
    if hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest() != about["md5_checksum"]:
        raise ConnectionError("the file does not have the checksum that OpenML gives for it")
    roles = {}
    for key, role in _OPENML_ROLES.items():
        listed = about.get(key) or []
        for name in listed.split(",") if isinstance(listed, str) else listed:
            roles[name.strip('" ')] = role
    return Fetched("data.arff", roles)


def _sklearn(address: str, path: Path, timeout: float) -> Fetched:
    from sklearn import datasets

    if address not in _SKLEARN_SETS:
        raise BakeoffError(f"scikit-learn ships no such table. {nearest(address, _SKLEARN_SETS)}")
    bunch = getattr(datasets, f"load_{address}")(as_frame=True)
    bunch.frame.to_parquet(path, index=False)
    return Fetched("data.parquet")


_SCHEMES: dict[str, Fetcher] = {"uci": _uci, "pmlb": _pmlb, "openml": _openml, "sklearn": _sklearn}


def _fetcher(location: str) -> tuple[Fetcher, str]:
    scheme, _, rest = location.partition(":")
    if scheme.lower() in _SCHEMES:
        return _SCHEMES[scheme.lower()], rest.strip()
    if scheme.lower() in ("http", "https"):
        return _url, location
    if is_remote(location):
        raise BakeoffError(
            f"{scheme!r} is no kind of source. {nearest(scheme, [*_SCHEMES, 'https'])}"
        )
    return _local, location

"""Results as JUnit XML, which CI services display."""

from collections.abc import Collection, Sequence
from pathlib import Path
from xml.etree import ElementTree

from arbiter.config.parsing.problems import printable
from arbiter.errors import InputError, RunError
from arbiter.os_errors import explain_os_error
from arbiter.testing.results import CaseResult

_INTERRUPTION = CaseResult(
    group="arbiter", name="interrupted", status="error", summary="the remaining tests were not run"
)


def check_writable(path: Path) -> None:
    """Raise InputError if the file cannot be written. Call it first, so that a wrong path costs no test's result."""
    with explain_os_error(f"--junit: cannot write {path}"):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_file():
            with path.open("rb") as file:
                if file.read(64).lstrip(b"\xef\xbb\xbf \t\r\n")[:1] not in (b"", b"<"):
                    raise InputError(f"--junit: {path} is not XML, and would be overwritten; name another file")
        path.open("ab").close()


def write_junit(
    path: Path, cases: Sequence[tuple[CaseResult, list[str]]], failing: Collection[str], *, interrupted: bool
) -> None:
    """Write the file. Each result in `cases` comes with its explanation, in printable lines."""
    root = ElementTree.Element("testsuites", name="arbiter")
    suites: dict[str, ElementTree.Element] = {}
    for result, lines in [*cases, *([(_INTERRUPTION, [_INTERRUPTION.summary])] if interrupted else [])]:
        group = printable(result.group)
        if group not in suites:
            suites[group] = ElementTree.SubElement(root, "testsuite", name=group)
        facts = {"classname": group, "name": printable(result.name), "time": f"{result.seconds:.3f}"}
        case = ElementTree.SubElement(suites[group], "testcase", facts)
        if result.status in failing:
            tag = "error" if result.status == "error" else "failure"
            fault = ElementTree.SubElement(case, tag, type=result.status, message=lines[0] if lines else "")
            fault.text = "\n".join(lines)
        elif result.status == "skipped":
            ElementTree.SubElement(case, "skipped", message=printable(result.summary))
        elif lines:
            ElementTree.SubElement(case, "system-out").text = "\n".join(lines)
    for element in (root, *suites.values()):
        for total, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            element.set(total, str(len(element.findall(f".//{tag}"))))
        element.set("time", f"{sum(float(case.attrib['time']) for case in element.iter('testcase')):.3f}")
    del root.attrib["skipped"]  # The schema that Jenkins checks against allows it only on a suite.
    ElementTree.indent(root)
    with explain_os_error(f"--junit: cannot write {path}", RunError):
        path.write_bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True) + b"\n")

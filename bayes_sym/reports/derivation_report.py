"""Write derivations as Markdown, LaTeX, HTML, PDF and a Jupyter notebook."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Protocol

from bayes_sym.io.files import Content, PathLike
from bayes_sym.io.output import SIGNATURE, append_signature, write_output_files
from bayes_sym.reports import messages
from bayes_sym.reports.contents import Contents, slugify
from bayes_sym.reports.environment import render_template
from bayes_sym.reports.figures import embed_svg
from bayes_sym.reports.generated_files import is_generated_file
from bayes_sym.reports.notebook import render_notebook
from bayes_sym.reports.pdf import compile_pdf, find_pdflatex
from bayes_sym.reports.plots import render_plot
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.timeouts import DEFAULT_TIMEOUT
from bayes_sym.verification.writeup import Writeup

DEFAULT_FORMATS = ("md", "tex", "html")
_IMAGE_FORMATS = {"md": "svg", "tex": "pdf", "html": "svg", "pdf": "pdf"}
_FORMAT_NAMES = (*_IMAGE_FORMATS, "ipynb")
_FORMAT_ALIASES = {"notebook": "ipynb", "markdown": "md", "latex": "tex", "htm": "html"}


class HasWriteup(Protocol):
    """A result that has a `Writeup`, such as the result of `derive`."""

    @property
    def writeup(self) -> Writeup: ...


def report(
    targets: str | PathLike | Iterable[str | PathLike] = (),
    output: PathLike = "output",
    *,
    formats: str | Iterable[str] = DEFAULT_FORMATS,
    templates: PathLike | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> tuple[Path, ...]:
    """Run the derivations in `targets` (ids or paths; by default all bundled ones), and write their reports to
    `output`.
    """
    from bayes_sym.authoring import verify

    format_names = parse_formats(formats)
    return write_reports(verify(targets, timeout=timeout), output, format_names, templates)


def parse_formats(formats: str | Iterable[str]) -> tuple[str, ...]:
    """Parse and validate a list such as "md,pdf". Return the canonical format names."""
    names = (formats if isinstance(formats, str) else ",".join(formats)).lower().replace(",", " ").split()
    format_names = tuple(dict.fromkeys(_FORMAT_ALIASES.get(name, name) for name in names))
    for name in format_names or ("",):
        if name not in _FORMAT_NAMES:
            raise InputError(f"unknown format {name!r}; the formats are md, tex, html, pdf and ipynb")
    if "pdf" in format_names:
        find_pdflatex()
    return format_names


def write_reports(
    writeups: Iterable[Writeup],
    output_directory: PathLike,
    formats: str | Iterable[str] = DEFAULT_FORMATS,
    templates: PathLike | None = None,
) -> tuple[Path, ...]:
    """Write the reports of `writeups` in `formats` to `output_directory` atomically. Return the paths written."""
    format_names = parse_formats(formats)
    renderer = _ReportRenderer(Contents(list(writeups)), format_names, templates)
    documents: dict[str, Content] = {}
    for format_name in format_names:
        documents |= (
            renderer.render_markdown_pages()
            if format_name == "md"
            else {f"report.{format_name}": renderer.render_document(format_name)}
        )
    return tuple(
        write_output_files(
            output_directory, documents | renderer.get_figure_files(format_names), is_generated=is_generated_file
        )
    )


def write_report(result: Writeup | HasWriteup, path: PathLike, templates: PathLike | None = None) -> tuple[Path, ...]:
    """Write `result` in the format of the suffix of `path`. A path without a suffix is a directory."""
    writeup, path = result if isinstance(result, Writeup) else result.writeup, Path(path)
    if not path.suffix or path.is_dir():
        return write_reports([writeup], path, templates=templates)
    format_names = parse_formats(path.suffix[1:])
    renderer = _ReportRenderer(Contents([writeup], f"{slugify(path.stem)}-figures"), format_names, templates)
    files = {path.name: renderer.render_document(format_names[0]), **renderer.get_figure_files(format_names)}
    return tuple(write_output_files(path.parent, files, is_generated=is_generated_file))


class _ReportRenderer:
    def __init__(self, contents: Contents, formats: Collection[str], templates: PathLike | None) -> None:
        self.contents, self.templates = contents, templates
        image_formats = tuple(
            sorted({_IMAGE_FORMATS[format_name] for format_name in formats if format_name != "ipynb"})
        )
        self.images = {
            figure.path: render_plot(figure.plot, image_formats) for figure in contents.figures if image_formats
        }

    def render_markdown_pages(self) -> dict[str, Content]:
        """Return one page per result, because GitHub stops rendering a page with many formulas."""
        pages: dict[str, Content] = {
            "index.md": self._render_page("index.md.j2"),
            "lemmas.md": self._render_page("lemmas.md.j2"),
        }
        for result in self.contents.results:
            pages[f"results/{result.name}.md"] = self._render_page("result.md.j2", result=result, is_standalone=False)
        return pages

    def render_document(self, format_name: str) -> Content:
        if format_name == "md":
            return self._render_page("result.md.j2", result=self.contents.results[0], is_standalone=True)
        if format_name == "ipynb":
            return render_notebook(self.contents)
        if format_name == "pdf":
            pdf, _ = compile_pdf(self._render_page("report.tex.j2"), self.get_figure_files(["tex"]))
            body, trailer, end = pdf.rpartition(b"startxref")
            return body + f"% {SIGNATURE}\n".encode() + trailer + end
        return self._render_page(f"report.{format_name}.j2")

    def get_figure_files(self, formats: Collection[str]) -> dict[str, bytes]:
        image_formats = [_IMAGE_FORMATS[format_name] for format_name in formats if format_name in ("md", "tex")]
        return {
            f"{path}.{image_format}": image[image_format]
            for path, image in self.images.items()
            for image_format in image_formats
        }

    def _render_page(self, template: str, **context: object) -> str:
        text = render_template(
            template,
            self.templates,
            report=self.contents,
            messages=messages,
            embed_figure=lambda figure, description: embed_svg(self.images[figure.path]["svg"], description),
            **context,
        )
        suffix = template.split(".")[-2]
        if suffix == "md":
            text = text.replace(r"\operatorname{", r"\mathrm{")  # GitHub refuses to render \operatorname
        return append_signature(text, suffix)

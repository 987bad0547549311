"""Lists the public Rust API, one line for each item, from the pages that `cargo doc` has written.

Usage: rust_api.py DOCS CRATE...

Each line stands alone, so a line that goes from the list is a break.
"""

import html
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Auto traits that are unstable, or that nobody is promised.
UNPROMISED = re.compile(r"\b(Freeze|UnsafeUnpin|Unpin|RefUnwindSafe|UnwindSafe|StructuralPartialEq) for ")
SECTION = re.compile(r'<h2 id="([^"]+)"')
HEADER = re.compile(
    r'<section id="([a-z]+)[.-][^>]*>(?:(?!</section>).)*?<h[34] class="code-header">(.*?)</h[34]>'
    r'|<span id="(structfield|variant)\.[^>]*>.*?<code>(.*?)</code>',
    re.DOTALL,
)


def plain(markup: str) -> str:
    """The text of a signature, on one line however rustdoc wrapped it."""
    markup = re.sub(r'<a href="#" class="tooltip".*?</a>|<summary.*?</summary>', "", markup, flags=re.DOTALL)
    text = " ".join(html.unescape(re.sub(r"<[^>]+>", "", re.sub(r"</?div[^>]*>", " ", markup))).split())
    return text.replace("( ", "(").replace(", )", ")").rstrip(", ")


def members(page: str) -> Iterator[str]:
    """The fields, variants, methods and implemented traits on one page."""
    pieces = SECTION.split(page)
    for section, markup in zip(pieces[1::2], pieces[2::2], strict=True):
        if section.startswith(("blanket", "deref-methods", "implementors")):
            continue
        for found in HEADER.finditer(markup):
            kind, text = found[1] or found[3], plain(found[2] or found[4])
            if kind == "impl":
                if " for " in text and not UNPROMISED.search(text):
                    yield text
            elif section.startswith("required"):
                yield f"required {text}"
            elif kind == "associatedtype" or not section.endswith(("-implementations", "foreign-impls")):
                yield text


def lines(docs: Path, file: Path) -> Iterator[str]:
    page = file.read_text(encoding="utf-8")
    folder = file.relative_to(docs).parent.parts
    if file.name == "index.html":
        for found in re.finditer(r"<code>(pub use .*?)</code>", page):
            yield f"{'::'.join(folder)}: {plain(found[1])}"
    # A page with no declaration lists others, or redirects from a private path.
    declaration = re.search(r'<pre class="rust item-decl">(.*?)</pre>', page, re.DOTALL)
    if declaration:
        kind, name, _ = file.name.split(".")
        path, text = "::".join((*folder, name)), plain(declaration[1])
        if folder[0] == "farfield" and kind != "fn":
            # The rest is listed under the crate that defines it.
            yield f"{path}: {kind}"
            return
        # What may grow is listed member by member. A closed struct or enum stands whole.
        if kind == "trait" or text.startswith("#[non_exhaustive]") or "private fields" in text:
            text = text.split(" {")[0]
        for line in (text, *members(page)):
            yield f"{path}: {line}"


def main() -> None:
    docs = Path(sys.argv[1])
    for crate in sys.argv[2:]:
        found = {line for file in (docs / crate).rglob("*.html") for line in lines(docs, file)}
        if not found:
            sys.exit(f"{docs / crate} has no pages; run cargo doc")
        print("\n".join(sorted(found)))


if __name__ == "__main__":
    main()

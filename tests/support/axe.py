"""Checks a page against WCAG 2.1 AA with axe-core."""

from importlib.resources import files

AXE = files("axe_playwright_python").joinpath("axe.min.js").read_text("utf-8")
RUN = """async () => {
    // Text that is still fading in would be judged by its passing colour.
    const roots = [document, ...[...document.querySelectorAll("*")].map((node) => node.shadowRoot).filter(Boolean)];
    for (const animation of roots.flatMap((root) => root.getAnimations())) {
        if (animation.effect.getComputedTiming().endTime < Infinity) animation.finish();
    }
    const runOnly = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"];
    return (await axe.run({ runOnly, preload: false, resultTypes: ["violations"] })).violations;
}"""


def assert_accessible(page):
    """Judges the page as it is now, shadow roots included."""
    # A Content-Security-Policy would refuse a script tag, but does not apply to what the debugger evaluates.
    if not page.evaluate("'axe' in window"):
        page.evaluate(f"() => {{ {AXE} }}")
    found = [
        f"{rule['id']} at {node['target']}: {node['failureSummary']}"
        for rule in page.evaluate(RUN)
        for node in rule["nodes"]
    ]
    assert not found, f"{page.url}\n" + "\n".join(found)

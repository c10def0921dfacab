"""Through the real command: everything can be seen, reached and read, in both themes."""

from playwright.sync_api import expect

from tests.asset.support import GUARD

# WCAG's contrast ratio of each text and each line against the surfaces that it can lie on.
CONTRASTS = """() => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (...layers) => {
    for (const colour of layers) { pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((byte) => byte / 255)
      .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const faded = (colour, by) => `color-mix(in srgb, ${colour} ${100 * by}%, transparent)`;
  const paint = (element, key, pseudo) => {
    const style = getComputedStyle(element, pseudo);
    return faded(style[key], style.opacity);
  };
  const behind = (e) => (e ? [...behind(e.parentElement), paint(e, "backgroundColor")] : []);
  const ratio = (surface, colour) => {
    const pair = [luminance(...surface), luminance(...surface, colour)];
    return (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05);
  };
  const fills = (root, selector) =>
    [...(root?.querySelectorAll(selector) ?? [])].map((shape) => paint(shape, "fill"));
  const texts = [];
  for (const element of document.querySelectorAll("body *")) {
    if (!element.checkVisibility() || element.closest(":disabled, title")) continue;
    const hasText = [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
    const shapes = element.matches(".tag-text") ? ".tag" : ":scope > :is(.body, .header, .pill)";
    const group = element.closest(".state, .label");
    const surface = [
      ...behind(element), ...fills(group, shapes), ...fills(element.closest(".badge"), "rect"),
    ];
    if (hasText || element.value)
      texts.push([ratio(surface, paint(element, group ? "fill" : "color")), element.outerHTML]);
    if (element.placeholder)
      texts.push([ratio(surface, paint(element, "color", "::placeholder")), element.outerHTML]);
  }
  const bodies = fills(document, ".group .body");
  const lines = [...document.querySelectorAll(".wire .line")].flatMap((line) =>
    ["transparent", ...bodies].map((body) => ratio([...behind(line), body], paint(line, "stroke"))),
  );
  return { texts, lines };
}"""


def test_an_error_shows_through_a_fold_and_every_tab_is_in_reach(command, guard):
    layers = "".join(f"  facial_expression_{n}: {{states: {{Blank: }}}}\n" for n in range(5))
    text = GUARD.replace("{speed: 4.0}", "{speed: fast}").replace("after: 1s}", "after: soon}")
    guard.write_text(text + layers)
    ui = command(guard, "--logic", "guard_logic.py", width=1280)
    expect(ui.state("Combat").locator(".tone-error")).to_have_count(0)
    ui.click("Fold Combat")
    expect(ui.state("Combat").locator(".tone-error > title")).to_contain_text("fast")
    expect(ui.page.get_by_role("treeitem", name="Combat")).to_contain_class("tone-error")

    strip = ui.page.get_by_role("navigation", name="Layers")
    expect(strip.get_by_role("tab")).to_have_count(7)
    for control in strip.locator("button").all():
        expect(control).to_be_in_viewport(ratio=1)


def test_text_and_lines_have_enough_contrast_in_both_themes(command, guard):
    text = GUARD.replace("{speed: 4.0}", "{speed: fast}")
    text = text.replace("      Stunned:\n", "      Stunned:\n      Lost:\n")
    guard.write_text(text.replace("after: 1s}", "after: 1s, enabled: false}"))
    ui = command(guard, "--logic", "guard_logic.py")
    ui.select("Combat.Chase")
    # As a large layer draws its far-reaching transitions.
    ui.page.locator(".wire:not(.related)").first.evaluate("wire => wire.classList.add('faint')")
    for other in ("dark", "light"):
        found = ui.page.evaluate(CONTRASTS)
        assert len(found["texts"]) > 80
        assert [each for each in found["texts"] if each[0] < 4.5] == []
        assert min(found["lines"]) >= 3
        ui.click(f"Use the {other} theme")

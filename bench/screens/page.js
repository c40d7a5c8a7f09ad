// Runs in the page, so that no trip to the driver is timed.
const all = (selector) => [...document.querySelectorAll(selector)];
const frame = () => new Promise(requestAnimationFrame);
const PATIENCE_MS = 30_000;

const user = {
  /** Milliseconds from `act`, or else from the navigation, to the frame that shows its outcome. */
  async time(act, shown) {
    const old = new Set(act ? all(shown) : []);
    const started = act ? performance.now() : 0;
    act?.();
    while (all(shown).every((each) => old.has(each)) || all(".waiting").length) {
      if (performance.now() - started > PATIENCE_MS) throw Error(`No new ${shown} came.`);
      await frame();
    }
    await new Promise(setTimeout);
    return performance.now() - started;
  },
  press: (selector, text) =>
    all(selector)
      .find((each) => !text || each.innerText.split("\n").includes(text))
      .click(),
  type(selector, value) {
    const [field] = all(selector);
    field.value = value;
    field.dispatchEvent(new InputEvent("input", { bubbles: true }));
  },
  say(text) {
    user.type("textarea", text);
    user.press(".send");
  },
  close: () => all("dialog").at(-1).close(),
  scrollUp: () => all("[role=log]")[0].scrollTo(0, 0),
  scrollBack: (pages) => user.repeat(pages, user.scrollUp, "article"),
  reach: (hash, shown) => user.time(() => (location.hash = hash), shown),
  async repeat(times, act, shown) {
    while (times--) await user.time(act, shown);
  },
};
window.user = user;

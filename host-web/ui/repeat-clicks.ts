/** The longest gap that systems take for a double click. */
export const DOUBLE_CLICK_MS = 500;
const SAME_SPOT_PX = 8;

/** Drops the second half of a double click on a button. By then the first may have put another button in its place. */
export function ignoreRepeatClicks(root: HTMLElement): void {
  let last: MouseEvent | undefined;
  const onClick = (event: MouseEvent): void => {
    // A click that a key made has a count of zero.
    if (event.detail === 0) return;
    const first = last;
    last = event;
    const isRepeat =
      first !== undefined &&
      (event.detail > 1 || event.timeStamp - first.timeStamp < DOUBLE_CLICK_MS) &&
      Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) < SAME_SPOT_PX;
    if (!isRepeat || !(event.target as Element).closest("button")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  root.addEventListener("click", onClick, { capture: true });
  root.addEventListener("input", () => (last = undefined), { capture: true });
}

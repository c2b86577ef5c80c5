// What a user does with the page, and reads from it.

export const press = (page, name) => page.getByRole("button", { name }).click();
export const ticks = async (page) => Number((await page.textContent("#ticks")).replaceAll(",", ""));
export const until = (page, id, text) => page.locator(`#${id}`, { hasText: text }).waitFor();
export const untilTick = (page, tick) =>
  until(page, "ticks", new RegExp(`^${tick.toLocaleString("en")}$`));

export async function pause(page) {
  await press(page, "Pause");
  await until(page, "pause", "Resume");
}

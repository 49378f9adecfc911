// Labels an example in headless Chromium. Arguments: the labeller's address, and a file for a screenshot.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { createServer } from "node:http";
import { chromium } from "playwright-core";

const [address, screenshot] = process.argv.slice(2);
const executablePath = process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim();
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage();
const errors = [];
page.on("pageerror", (error) => errors.push(error));
await page.goto(`${address}#0`);
await page.getByText("Odd<b>:0").waitFor();

// Drags the mouse over some text, wherever the heat map has cut it.
async function select(text) {
  const [from, to] = await page.evaluate((text) => {
    const code = document.getElementById("code");
    const start = code.textContent.indexOf(text);
    return [start, start + text.length - 1].map((offset) => {
      let piece = code.firstChild;
      for (; offset >= piece.textContent.length; piece = piece.nextSibling) offset -= piece.textContent.length;
      const range = new Range();
      range.setStart(piece.firstChild, offset);
      range.setEnd(piece.firstChild, offset + 1);
      return range.getBoundingClientRect().toJSON();
    });
  }, text);
  await page.mouse.move(from.left + 1, from.top + 5);
  await page.mouse.down();
  await page.mouse.move(to.right - 1, to.top + 5, { steps: 3 });
  await page.mouse.up();
  await page.waitForFunction((text) => document.getElementById("statement").textContent === text, text);
}

await select("n % 2");
await page.fill("#postcondition", "<img src=x onerror=alert(1)> is 0 or 1");
await page.keyboard.press("Enter");
await page.locator('[data-heat="1"]').waitFor();

const proposal = page.locator("#proposals li", { hasText: "it returns" });
await proposal.getByText("Accept").click();
await page.locator('[data-heat="2"]').hover();
await page.locator("#overlapping li").nth(1).waitFor();
assert.equal(await page.locator('[data-heat="2"]').textContent(), "n % 2");
assert.match(await page.locator("#overlapping").textContent(), /\{ true \}n % 2\{ <img src=x/);
assert.equal(await proposal.count(), 0);
assert.equal(await page.locator("img, b, #code script").count(), 0);
await page.screenshot({ path: screenshot });

await page.click("#next");
await page.getByText("Other:0").waitFor();

const stranger = createServer((_, response) => response.end("Another site")).listen(0, "127.0.0.1");
await new Promise((listening) => stranger.once("listening", listening));
await page.goto(`http://127.0.0.1:${stranger.address().port}/`);
await page.evaluate(async (url) => {
  const body = JSON.stringify({ precondition: "", postcondition: "forged", statement: { trContent: "d", trStart: 0, trEnd: 1 } });
  const headers = { "content-type": "application/json" };
  await Promise.allSettled(["cors", "no-cors"].map((mode) => fetch(url, { method: "POST", mode, headers, body })));
}, `${address}api/examples/0/triples`);

assert.deepEqual(errors, []);
await browser.close();
stranger.close();

import assert from "node:assert/strict";
import { test } from "node:test";

import { source } from "./setup.js";

const { rounded, tickLabels } = await source("numbers.ts");

test("a figure shows no digit that it does not have", () => {
  const wanted = {
    "12345678901234567890": "12,345,678,901,234,567,890",
    "1.2345678901234567e+19": "1.235E19",
    "12345678901234567000": "1.235E19",
    2024: "2024",
    12345.678: "12,345.68",
    0.0012345: "0.00123",
    "2024-03-01": "2024-03-01",
  };
  for (const [figure, shown] of Object.entries(wanted)) assert.equal(rounded(figure), shown);
});

test("an axis has one notation", () => {
  assert.deepEqual(tickLabels([0, 5000, 10_000]), ["0", "5K", "10K"]);
  assert.deepEqual(tickLabels([2020, 2025]), ["2020", "2025"]);
  assert.deepEqual(tickLabels([0.2, 0.1 * 3]), ["0.2", "0.3"]);
});

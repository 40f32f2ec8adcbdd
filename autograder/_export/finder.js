// From a student's id to their variant's folder. _variants/finder.py does the same sums for grading.

const PRIME = 2n ** 61n - 1n;
const { finder, folders } = JSON.parse(document.getElementById("variants").textContent);

/** The same however the id is typed: ADA, ada and ada@uni.example are one. */
function hashed(typed) {
  const text = typed.split("@")[0].normalize("NFKD").toLowerCase();
  const letters = text.replace(/[^\p{L}\p{N}]/gu, "");
  const key = finder.by === "name" ? letters : letters.replace(/^0+/, "");
  const codes = [...key].map((letter) => letter.codePointAt(0));
  if (finder.by === "name") codes.sort((a, b) => a - b);
  return codes.reduce((sum, code) => ((sum + BigInt(code)) * BigInt(finder.base)) % PRIME, 0n);
}

const field = document.getElementById("id");
const answer = document.getElementById("answer");

field.addEventListener("input", () => {
  answer.hidden = true;
});

field.form.addEventListener("submit", (event) => {
  event.preventDefault();
  const hash = hashed(field.value);
  const number = finder.assigned[hash] ?? 1 + Number(hash % BigInt(finder.count));
  const link = answer.querySelector("a");
  link.textContent = folders[number];
  link.href = `${folders[number]}/${link.dataset.page}`;
  answer.querySelector("strong").textContent = field.value.trim();
  answer.hidden = false;
});

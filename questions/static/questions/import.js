// Sends the file, and shows the server's JSON lines of progress as they come.
(() => {
  const $ = (id) => document.getElementById(id);
  const form = $("import");
  const queue = $("review-run").href;
  const numbers = new Intl.NumberFormat(document.documentElement.lang);
  const LISTED = 200;

  async function* events(response) {
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      const lines = (rest + part.value).split("\n");
      rest = lines.pop();
      for (const line of lines) yield JSON.parse(line);
    }
  }

  function show(event, refusals) {
    $("result").hidden = false;
    $("progress").value = event.progress;
    $("review-run").href = `${queue}?run=${event.run}`;
    $("ignored").hidden = !event.ignoredColumns.length;
    $("ignored").querySelector("strong + span").textContent = event.ignoredColumns.join(", ");
    for (const total of document.querySelectorAll("[data-count]")) {
      total.textContent = numbers.format(event[total.dataset.count]);
    }
    for (const refusal of event.refusals) {
      if (refusals.push(refusal.join("\t")) > LISTED) continue;
      const row = $("refusals").tBodies[0].insertRow();
      for (const text of refusal) row.insertCell().textContent = text;
    }
    $("refusals").hidden = !refusals.length;
  }

  async function send() {
    const response = await fetch(location.href, { method: "POST", body: new FormData(form), redirect: "error" });
    if (!response.ok) {
      const answer = await response.json();
      return answer.message ?? answer.error;
    }
    const refusals = [];
    let done = false;
    for await (const event of events(response)) {
      show(event, refusals);
      done = event.done;
    }
    $("all-refusals").hidden = refusals.length <= LISTED;
    $("all-refusals").href = URL.createObjectURL(new Blob([refusals.join("\n")], { type: "text/plain" }));
    return done ? "" : form.dataset.failed;
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const button = form.querySelector("button");
    button.disabled = $("error").hidden = $("result").hidden = true;
    $("refusals").tBodies[0].replaceChildren();
    $("progress").removeAttribute("value");
    $("progress").hidden = false;
    $("error").textContent = await send().catch(() => form.dataset.failed);
    $("error").hidden = !$("error").textContent;
    $("progress").hidden = true;
    button.disabled = false;
  });
})();

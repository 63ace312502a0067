// The behaviour of every form: previews, submission, drafts, examples and uploads.
// Only HTML that the server rendered and escaped is assigned to innerHTML.
"use strict";

const PREVIEW_DELAY_MS = 80;

const getDraftKey = (form) => `bayes-sym/${form.dataset.draft}`;
const getResultPanel = (form) => form.querySelector(".result-panel");
const listProblemForms = () => [...document.querySelectorAll("[data-problem]")];

// Several selected choices become one line each.
function getFields(form) {
  const data = new FormData(form);
  return Object.fromEntries([...data.keys()].map((name) => [name, data.getAll(name).join("\n")]));
}

function setFields(form, fields) {
  for (const element of form.querySelectorAll("[name]")) {
    const text = fields[element.name];
    if (element instanceof HTMLInputElement) element.checked = (text ?? "").split("\n").includes(element.value);
    else if (element instanceof HTMLTextAreaElement) element.value = text ?? "";
    else if (text) element.value = text;
  }
}

// Storage throws if it is full or disabled; the page then works without drafts.
function saveDraft(form) {
  try {
    localStorage.setItem(getDraftKey(form), JSON.stringify(getFields(form)));
  } catch (error) {
    console.warn("The draft was not saved.", error);
  }
}

function loadDraft(form) {
  try {
    return JSON.parse(localStorage.getItem(getDraftKey(form)));
  } catch {
    return null;
  }
}

async function post(url, body) {
  const response = await fetch(url, { method: "POST", body }).catch(() => {
    throw new Error("the server cannot be reached, or refused the request");
  });
  const reply = await response.json().catch(() => ({ error: `the server replied with status ${response.status}` }));
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

function showMessage(container, className, text) {
  container.replaceChildren(Object.assign(document.createElement("p"), { className, textContent: text }));
}

// At most one preview request of a form is in flight; the latest text follows when it returns.
function createPreviewScheduler(form) {
  const containers = [...form.querySelectorAll("[data-preview]")];
  let timer = null;
  async function updatePreviews() {
    const body = JSON.stringify(getFields(form));
    try {
      const { fields } = await post(`${form.dataset.endpoint}/preview`, body);
      for (const container of containers) {
        const field = fields[container.dataset.preview];
        container.innerHTML = field?.html ?? "";
        form.elements[container.dataset.preview].setAttribute("aria-invalid", Boolean(field?.error));
      }
    } catch (error) {
      containers.forEach((container) => container.replaceChildren());
      showMessage(containers[0], "problem", `No preview: ${error.message}.`);
    }
    timer = null;
    if (body !== JSON.stringify(getFields(form))) schedulePreview();
  }
  function schedulePreview() {
    if (containers.length && !("upload" in form.dataset)) timer ??= setTimeout(updatePreviews, PREVIEW_DELAY_MS);
  }
  return schedulePreview;
}

async function requestResult(form, file) {
  const fields = getFields(form);
  if ("upload" in form.dataset) {
    const name = encodeURIComponent(file?.name ?? `document${fields.format}`);
    return post(`${form.dataset.endpoint}?name=${name}`, file ?? fields.document);
  }
  for (const id of JSON.parse(form.dataset.earlier ?? "[]")) {
    const earlierForm = listProblemForms().find((other) => other.dataset.problem === id);
    fields[`earlier:${id}`] = getFields(earlierForm).answer ?? "";
  }
  return post(form.dataset.endpoint, JSON.stringify(fields));
}

async function submitForm(form, file) {
  const panel = getResultPanel(form);
  if (panel.ariaBusy === "true") return;
  panel.ariaBusy = "true";
  const submittedFields = JSON.stringify(getFields(form));
  showMessage(panel, "placeholder", "Working…");
  panel.classList.remove("outdated");
  try {
    const reply = await requestResult(form, file);
    panel.innerHTML = reply.html;
    panel.classList.toggle("outdated", submittedFields !== JSON.stringify(getFields(form)));
    if (file) {
      setFields(form, { document: reply.text, format: file.name.toLowerCase().replace(/.*(?=\.)/, "") });
      saveDraft(form);
    }
  } catch (error) {
    showMessage(panel, "notice", `⚠ No result: ${error.message}`);
  }
  panel.ariaBusy = "false";
  panel.firstElementChild?.scrollIntoView({ block: "nearest" });
}

function enableUploads(form) {
  const fileInput = form.querySelector("input[type=file]");
  fileInput.addEventListener("change", () => fileInput.files[0] && submitForm(form, fileInput.files[0]));
  fileInput.addEventListener("click", () => (fileInput.value = ""));
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    submitForm(form, event.dataTransfer.files[0]);
  });
}

function initializeForm(form) {
  const schedulePreview = createPreviewScheduler(form);
  const exampleButtons = [...form.querySelectorAll("[data-example]")];
  const handleEdit = () => {
    saveDraft(form);
    schedulePreview();
    getResultPanel(form).classList.toggle("outdated", Boolean(form.querySelector(".verdict")));
  };
  setFields(form, loadDraft(form) ?? JSON.parse(exampleButtons[0]?.dataset.example ?? "{}"));
  if (Object.values(getFields(form)).some(Boolean)) schedulePreview();
  form.addEventListener("input", handleEdit);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submitForm(form);
  });
  form.addEventListener("keydown", (event) => {
    const isShortcut = event.ctrlKey || event.metaKey || "singleLine" in event.target.dataset;
    if (event.key !== "Enter" || !isShortcut || event.isComposing) return;
    event.preventDefault();
    submitForm(form);
  });
  for (const button of exampleButtons) {
    button.addEventListener("click", () => {
      setFields(form, JSON.parse(button.dataset.example));
      handleEdit();
      submitForm(form);
    });
  }
  if ("upload" in form.dataset) enableUploads(form);
}

function downloadAnswers() {
  const sections = listProblemForms().map((form) => `${form.dataset.problem}: ${getFields(form).answer ?? ""}\n`);
  const href = URL.createObjectURL(new Blob([sections.join("\n")], { type: "text/plain" }));
  Object.assign(document.createElement("a"), { href, download: "answers.txt" }).click();
}

document.querySelectorAll("form").forEach(initializeForm);
document.getElementById("download")?.addEventListener("click", downloadAnswers);

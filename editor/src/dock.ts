// Always in view beneath the story: offers, tools, what to do next, and whatever went wrong.

import { statusView } from "../../planwrite/ui/frontend/model-status.js";
import { button, type Child, element, paint } from "./dom";
import { type NextStep, nextSteps } from "./next-steps";
import { offersView } from "./offers";
import type { Session } from "./session";
import { toolsView } from "./tools";
import { tracking } from "./tracking";
import type { View } from "./types";

const DOING = { plan: "Planning", revise: "Revising", summarise: "Summing up" } as Record<string, string>;

export function dockView(session: Session): View & { goOn(): void } {
  const { page, connection } = session;
  const alerts = element("div.alerts", { role: "alert" });
  const actions = element("div.actions", { onmousedown: (event: Event) => event.preventDefault() });
  const working = element("div.working.doing");
  const ignored = element("div.working");
  const status = statusView();
  const [offers, tools] = [offersView(session), toolsView(session)];
  const control = (label: string, kind: "stop" | "retry" | "restore", classes: string) =>
    button(label, () => session.send({ kind }), classes);

  function buildAlerts(): Child[] {
    const { error, status: model } = session.state;
    const alert = (text: string | false | null, ...buttons: Child[]) =>
      text && element("p.alert", {}, element("span", {}, text), buttons);
    const discard = (target: string) => () => {
      session.refused.set(target, null);
      session.onChange();
    };
    return [
      alert(
        connection.isKept
          ? connection.trouble
          : connection.trouble &&
              "PlanWrite is not answering, and this browser cannot store your text. Keep this tab open.",
      ),
      alert(connection.textRefusal && `Not saved. ${connection.textRefusal}`),
      ...Object.entries(session.refused.byTarget).map(([target, { message, text }]) =>
        alert(
          `Not saved: “${text.slice(0, 200)}”. ${message}`,
          button("Discard it", discard(target), ".link"),
        ),
      ),
      alert(
        session.refusal,
        button("Dismiss", () => session.refuse(""), ".link"),
      ),
      alert(error, control("Try again", "retry", ".link"), control("Dismiss", "stop", ".link")),
      alert(!error && model.error),
      alert(
        session.draft.deleted && "This draft is in the trash.",
        control("Restore it", "restore", ".link"),
      ),
    ];
  }

  function take([, request, isAtCursor]: NextStep): void {
    if (request === "keep_all") session.send({ kind: request });
    else if (!isAtCursor) session.generate(request);
    else {
      if (!page.showing.hand) page.goTo(tracking(page.state).sentences.at(-1)?.to ?? 1);
      session.generateHere(request);
    }
  }

  function steps(): NextStep[] {
    return nextSteps(
      session.draft,
      !page.showing.hand ? "none" : page.isMidSentence ? "mid-sentence" : "elsewhere",
    );
  }

  function update(): void {
    const { work, error, status: model } = session.state;
    const jobs = Object.values(work);
    const job = jobs.find(({ running }) => running) ?? jobs[0];
    const next = job ? null : steps();
    const { trouble, textRefusal, isKept } = connection;
    const troubles = [
      trouble,
      textRefusal,
      isKept,
      session.refusal,
      session.refused.byTarget,
      error,
      model.error,
    ];
    paint(alerts, [troubles, session.draft.deleted], buildAlerts);
    paint(actions, next, () =>
      next
        ? next.map((step, index) => button(step[0], () => take(step), index ? "" : ".primary"))
        : control("Stop", "stop", ".stop"),
    );
    const doing =
      job &&
      `${DOING[job.kind] ?? "Writing"}${job.suggesting && job.partial ? `: ${job.partial}` : ". You can keep editing."}`;
    paint(working, doing ?? "", () => doing);
    paint(ignored, session.draft.ignored, () => session.draft.ignored);
    status.root.hidden = !["downloading", "loading"].includes(model.stage);
    status.update(model);
    offers.update();
    tools.update();
  }

  const bar = element("div.bar", {}, actions, working, status.root);
  const goOn = () => take(["", page.isMidSentence ? "complete" : "sentence", true]);
  return { root: element("div.dock", {}, alerts, offers.root, tools.root, ignored, bar), update, goOn };
}

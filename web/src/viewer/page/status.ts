import { button, byId } from "./elements";

/** The poster, the loading bar and the notice. */
export class Status {
  private readonly picture = byId("poster");
  private readonly bar = byId("progress") as HTMLProgressElement;
  private readonly notice = byId("notice");

  constructor(private readonly retry: () => void) {
    this.notice.className = "";
    this.say(null);
  }

  set poster(shown: boolean) {
    this.picture.classList.toggle("gone", !shown);
    document.body.classList.toggle("running", !shown);
  }

  set progress(share: number) {
    this.bar.value = share;
    this.bar.classList.toggle("gone", share >= 1);
  }

  say(text: string | null): void {
    this.notice.textContent = text;
    this.notice.hidden = text === null;
  }

  fail(reason: string, mayRetry: boolean, goOn?: () => void): void {
    this.poster = true;
    this.progress = 1;
    this.say(reason);
    if (mayRetry) this.notice.append(button("Try again", this.retry));
    if (goOn) this.notice.append(button("Go on without it", goOn));
  }
}

import * as vscode from "vscode";

/** Work that starts after a pause in the asking. Asking again cancels what was asked for before. */
export class Debounced implements vscode.Disposable {
  private timer: NodeJS.Timeout | undefined;
  private latest = new vscode.CancellationTokenSource();

  constructor(
    private readonly pauseMs: number,
    private readonly work: (token: vscode.CancellationToken) => Promise<void>,
  ) {}

  readonly ask = (): void => {
    this.dispose();
    const { token } = (this.latest = new vscode.CancellationTokenSource());
    this.timer = setTimeout(() => void this.work(token), this.pauseMs);
  };

  dispose(): void {
    clearTimeout(this.timer);
    this.latest.cancel();
  }
}

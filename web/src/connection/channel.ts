/** The page's end of `tickwise.editor.channel`: requests answered in order, and news unasked. */

const RETRY_MS = 1000;
/** The server's `MAX_MESSAGE_BYTES`. It hangs up on anything longer. */
const MAX_MESSAGE_BYTES = 4 * 1024 * 1024;

/** The server would not do what was asked. The message is for the user. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }
}

type Message =
  | { news: string; data: unknown }
  | { id: number; result: unknown }
  | { id: number; error: string; details: Record<string, unknown> };

interface Waiter {
  resolve: (result: unknown) => void;
  reject: (refusal: Refusal) => void;
}

export interface Listener {
  onStatus: (isOpen: boolean) => void;
  onNews: (topic: string, data: unknown) => void;
}

export class Channel {
  private socket: WebSocket | undefined;
  private readonly waiting = new Map<number, Waiter>();
  private sent = 0;

  /** `name` is the channel's path, beside the page. */
  constructor(private readonly name: string) {}

  /** Connects, and again whenever the connection is lost. */
  open(listener: Listener): void {
    const address = new URL(this.name, location.href);
    address.protocol = "ws:";
    address.search = location.search;
    const socket = (this.socket = new WebSocket(address));
    socket.onopen = () => listener.onStatus(true);
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      const message = JSON.parse(data) as Message;
      if ("news" in message) {
        listener.onNews(message.news, message.data);
        return;
      }
      const waiter = this.waiting.get(message.id);
      this.waiting.delete(message.id);
      if ("error" in message) waiter?.reject(new Refusal(message.error, message.details));
      else waiter?.resolve(message.result);
    };
    socket.onclose = () => {
      for (const { reject } of this.waiting.values())
        reject(new Refusal("The connection was lost."));
      this.waiting.clear();
      listener.onStatus(false);
      setTimeout(() => this.open(listener), RETRY_MS);
    };
  }

  /** Rejects with a `Refusal`. */
  request<T>(method: string, params: object = {}): Promise<T> {
    return new Promise((resolve, reject) => {
      const id = ++this.sent;
      const text = JSON.stringify({ id, method, params });
      if (this.socket?.readyState !== WebSocket.OPEN) throw new Refusal("Tickwise is not running.");
      if (new Blob([text]).size > MAX_MESSAGE_BYTES) throw new Refusal("That is more than 4 MiB.");
      this.waiting.set(id, { resolve: resolve as Waiter["resolve"], reject });
      this.socket.send(text);
    });
  }
}

import type { Socket } from "node:net";
import { endProcesses } from "@trestle/system/process-table";
import type { TerminalCalls } from "../protocol.ts";
import { type Keeper, send } from "../server.ts";
import { KeptTerminal } from "./kept-terminal.ts";
import { Viewer } from "./viewer.ts";

const STOP_GRACE_MS = 1000;

export class TerminalKeeper implements Keeper {
  private readonly terminals = new Map<string, KeptTerminal>();
  private readonly sockets = new Set<Socket>();

  get isEmpty(): boolean {
    return this.terminals.size === 0;
  }

  serve(socket: Socket): TerminalCalls {
    const detachers = new Map<number, () => void>();
    this.sockets.add(socket);
    socket.on("close", () => {
      this.sockets.delete(socket);
      for (const detach of detachers.values()) detach();
    });
    return this.callsFor(socket, detachers);
  }

  /** Ends the terminals, and the jobs that they left in the background. */
  async endAll(): Promise<void> {
    // Nobody is told: these programs did not exit by themselves.
    this.sockets.clear();
    const markers = [...this.terminals.keys()].map((id) => `TRESTLE_TERMINAL_ID=${id}`);
    await Promise.all([...this.terminals.values()].map((terminal) => terminal.end()));
    await endProcesses(
      ({ environment }) => markers.some((mark) => environment.includes(mark)),
      STOP_GRACE_MS,
    );
  }

  private callsFor(socket: Socket, detachers: Map<number, () => void>): TerminalCalls {
    return {
      list: () => [...this.terminals.values()].map((terminal) => terminal.describe()),
      spawn: (spawn) => {
        const terminal = new KeptTerminal(spawn, (report) => {
          for (const each of this.sockets) send(each, report);
        });
        this.terminals.set(spawn.id, terminal);
        return { pid: terminal.pty.pid };
      },
      write: ({ id, data }) => this.require(id).type(data),
      submit: ({ id, text }) => this.require(id).submit(text),
      show: ({ id, look }) => this.require(id).show(look),
      read: ({ id, lines }) => this.require(id).screen.text(lines),
      attach: ({ id, viewer: number }) => {
        const { screen, viewers } = this.require(id);
        const viewer = new Viewer(screen, (event) => send(socket, { type: "view", viewer: number, event }));
        viewers.add(viewer);
        detachers.set(number, () => {
          detachers.delete(number);
          viewers.delete(viewer);
          viewer.dispose();
        });
      },
      detach: ({ viewer }) => detachers.get(viewer)?.(),
      acknowledge: ({ id, receipt }) => {
        for (const viewer of this.terminals.get(id)?.viewers ?? []) viewer.acknowledge(receipt);
      },
      end: async ({ id }) => this.terminals.get(id)?.end(),
      remains: ({ id }) => {
        const { screen } = this.require(id);
        return { screen: screen.snapshot(), text: screen.text() };
      },
      release: ({ id }) => {
        this.terminals.get(id)?.dispose();
        this.terminals.delete(id);
      },
    };
  }

  private require(id: string): KeptTerminal {
    const terminal = this.terminals.get(id);
    if (!terminal) throw new Error("This terminal has ended.");
    return terminal;
  }
}

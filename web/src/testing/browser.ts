/** What modules ask of a browser as they load. With no canvas, a character is 8 pixels wide. */

import { vi } from "vitest";

vi.stubGlobal("document", { createElement: () => ({ getContext: () => null }) });
vi.stubGlobal("navigator", { userAgent: "" });

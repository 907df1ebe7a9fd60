// The tools that the gate knows, by toolset: what each does to the page, and which inputs say where.

import type { Action } from "../generated/Action.js";
import type { Gesture } from "../target.js";

/** Strings are the names of input fields. A dotted name reaches into an object or an array. */
export interface ToolSpec {
  action: Action;
  gesture?: Gesture;
  /** Holds a ref or a selector of @playwright/mcp. Other toolsets' refs mean nothing outside their own process. */
  element?: string;
  /** Clicks or drags the element that its own kind of ref names. */
  ref?: boolean;
  /** The x and y of a point of the viewport. */
  point?: readonly [string, string];
  /** The x and y of a point of the screenshot, which may include the browser's own window. */
  screenPoint?: readonly [string, string];
  /** Goes to the focused element, unless the input names another. */
  focused?: boolean;
  /** Holds a key, a chord, or a chord's keys as a list. */
  key?: string;
  /** Holds text to type. A line break in it presses Enter. */
  text?: string;
  /** Is true if Enter is pressed afterwards. */
  submit?: string;
  /** Holds a list of fields to fill, each with its own `element`. */
  fields?: string;
  /** The input is one step or has a list of them, and each step names a tool with this prefix. */
  stepPrefix?: "browser" | "computer";
  /** The input field that selects one of several tools. */
  variants?: readonly [field: string, tools: Toolset];
  /** A navigation that leaves the present page as it is, so that a wait for a person there goes on. */
  keepsPage?: boolean;
  /** Ends the browser session, so there is no page to check afterwards. */
  endsSession?: boolean;
}

export type Toolset = Readonly<Record<string, ToolSpec>>;

const OBSERVE: ToolSpec = { action: "observe" };
const NAVIGATE: ToolSpec = { action: "navigate" };
/** Opens, selects or closes a tab. Or answers a dialog, which freezes the page, and so must work after a block. */
const SWITCH: ToolSpec = { action: "navigate", keepsPage: true };
const END: ToolSpec = { action: "navigate", endsSession: true };
/** May do anything, anywhere on the page. */
const ACT: ToolSpec = { action: "act" };
const FILL: ToolSpec = { action: "act", gesture: "fill" };
const HOVER: ToolSpec = { action: "act", gesture: "hover" };
/** Changes the browser or its storage. Like a hover, it can't send a form. */
const CONFIGURE = HOVER;
const TYPE: ToolSpec = { ...FILL, focused: true, text: "text" };
const press = (key: string): ToolSpec => ({ ...ACT, focused: true, key });

const XY = ["x", "y"] as const;
const xyOf = (name: string) => [`${name}.x`, `${name}.y`] as const;

function each(spec: ToolSpec, names: string): Toolset {
  return Object.fromEntries(Array.from(names.matchAll(/\S+/g), ([name]) => [name, spec]));
}

function prefixed(prefix: string, tools: Toolset): Toolset {
  return Object.fromEntries(Object.entries(tools).map(([name, spec]) => [`${prefix}_${name}`, spec]));
}

/** @playwright/mcp 0.0.86, with every capability. */
export const PLAYWRIGHT_MCP = prefixed("browser", {
  ...each(
    OBSERVE,
    `snapshot find take_screenshot pdf_save wait_for mouse_wheel console_messages network_request network_requests
     verify_element_visible verify_list_visible verify_text_visible verify_value generate_locator
     get_config route_list storage_state cookie_get cookie_list
     localstorage_get localstorage_list sessionstorage_get sessionstorage_list
     annotate highlight hide_highlight start_recording stop_recording start_tracing stop_tracing
     start_video stop_video video_chapter video_show_actions video_hide_actions`,
  ),
  ...each(NAVIGATE, "navigate navigate_back"),
  ...each(ACT, "evaluate run_code_unsafe resume mouse_down mouse_up"),
  ...each(
    CONFIGURE,
    `resize emulate_media network_state_set route unroute set_storage_state cookie_set cookie_delete cookie_clear
     localstorage_set localstorage_delete localstorage_clear
     sessionstorage_set sessionstorage_delete sessionstorage_clear`,
  ),
  close: END,
  handle_dialog: SWITCH,
  tabs: { ...ACT, variants: ["action", { list: OBSERVE, ...each(SWITCH, "new select close") }] },
  click: { ...ACT, element: "target" },
  drag: { ...ACT, element: "startTarget" },
  hover: { ...HOVER, element: "target" },
  type: { ...FILL, element: "target", text: "text", submit: "submit" },
  select_option: { ...FILL, element: "target" },
  drop: { ...FILL, element: "target" },
  fill_form: { ...FILL, fields: "fields", element: "target" },
  file_upload: FILL,
  press_key: press("key"),
  mouse_click_xy: { ...ACT, point: XY },
  mouse_move_xy: { ...HOVER, point: XY },
  mouse_drag_xy: { ...ACT, point: ["startX", "startY"] },
});

/** The browser tools of Kernel's browser-loop 0.12. */
const BROWSER_LOOP = prefixed("browser", {
  ...each(OBSERVE, "snapshot text find screenshot scroll scroll_to wait_for list_tabs"),
  ...each(SWITCH, "new_tab switch_tab close_tab"),
  ...each(ACT, "evaluate repl"),
  ...each({ ...ACT, point: XY }, "click mouse_down mouse_up"),
  ...each({ ...ACT, stepPrefix: "browser" }, "act batch"),
  ...each(press("text"), "key hold_key"),
  navigate: NAVIGATE,
  hover: { ...HOVER, point: XY },
  drag: { ...ACT, point: xyOf("from") },
  fill: FILL,
  type: TYPE,
});

/** The steps of Anthropic's `browser` tool that browser-loop's tools don't cover. */
const ANTHROPIC_BROWSER: Toolset = {
  browser: { ...ACT, stepPrefix: "browser" },
  ...prefixed("browser", {
    ...each(OBSERVE, "read_page get_page_text zoom wait"),
    ...each(
      { ...ACT, point: xyOf("target") },
      "left_click right_click middle_click double_click triple_click left_mouse_down left_mouse_up",
    ),
    left_click_drag: { ...ACT, point: xyOf("from") },
    mouse_move: { ...HOVER, point: xyOf("target") },
    form_input: FILL,
    javascript_exec: ACT,
  }),
};

/** The `computer` tools of OpenAI and Anthropic, and browser-loop's `computer_` tools. */
const COMPUTER_USE: Toolset = {
  computer: { ...ACT, stepPrefix: "computer" },
  ...prefixed("computer", {
    ...each(OBSERVE, "screenshot zoom scroll wait url cursor_position"),
    ...each(NAVIGATE, "goto back forward"),
    ...each({ ...ACT, screenPoint: XY }, "click double_click doubleClick mouse_down mouse_up"),
    ...each(
      { ...ACT, screenPoint: ["coordinate.0", "coordinate.1"] },
      "left_click right_click middle_click triple_click",
    ),
    ...each(HOVER, "move mouse_move"),
    ...each(press("text"), "key hold_key"),
    batch: { ...ACT, stepPrefix: "computer" },
    drag: { ...ACT, screenPoint: xyOf("path.0") },
    keypress: press("keys"),
    type: TYPE,
  }),
};

/** Gemini's computer use. Its points are thousandths of the screen, so they name no target. */
const GEMINI: Toolset = {
  ...each(OBSERVE, "take_screenshot scroll wait"),
  ...each(NAVIGATE, "navigate go_back go_forward"),
  ...each(press("key"), "press_key key_down"),
  hotkey: press("keys"),
  type: { ...TYPE, submit: "press_enter" },
};

/** chrome-devtools-mcp 1.13. */
const CHROME_DEVTOOLS_MCP: Toolset = {
  ...each(
    OBSERVE,
    `take_snapshot take_screenshot wait_for list_pages get_css_styles screencast_start screencast_stop
     list_console_messages get_console_message list_network_requests get_network_request
     list_extensions list_webmcp_tools list_3p_developer_tools get_os_app_state
     get_tab_id open_devtools reveal_in_devtools get_devtools_comments resolve_devtools_comment
     performance_stop_trace performance_analyze_insight
     take_heapsnapshot close_heapsnapshot compare_heapsnapshots query_heapsnapshot_objects
     analyze_heapsnapshot_contexts get_heapsnapshot_summary get_heapsnapshot_details get_heapsnapshot_edges
     get_heapsnapshot_class_nodes get_heapsnapshot_dominators get_heapsnapshot_duplicate_strings
     get_heapsnapshot_object_details get_heapsnapshot_retainers get_heapsnapshot_retaining_paths`,
  ),
  // A trace and an audit reload the page.
  ...each(NAVIGATE, "navigate_page performance_start_trace lighthouse_audit"),
  ...each(SWITCH, "new_page select_page close_page handle_dialog launch_pwa"),
  ...each({ ...ACT, ref: true }, "click drag"),
  ...each(ACT, "evaluate_script set_logpoints execute_webmcp_tool execute_3p_developer_tool trigger_extension_action"),
  ...each(FILL, "fill fill_form upload_file"),
  ...each(
    CONFIGURE,
    `emulate resize_page mock_network remove_network_mock configure_webauthn
     install_extension uninstall_extension reload_extension install_pwa uninstall_pwa`,
  ),
  hover: HOVER,
  click_at: { ...ACT, point: XY },
  press_key: press("key"),
  type_text: { ...TYPE, key: "submitKey" },
};

/** Browserbase's MCP server: the names of version 3, then those of version 2. */
const BROWSERBASE_MCP: Toolset = {
  ...each(OBSERVE, "observe extract"),
  ...each(NAVIGATE, "start navigate"),
  act: ACT,
  end: END,
  ...prefixed("browserbase", {
    ...each(OBSERVE, "screenshot stagehand_observe stagehand_extract stagehand_get_url"),
    ...each(NAVIGATE, "session_create stagehand_navigate"),
    ...each(ACT, "stagehand_act stagehand_agent"),
    session_close: END,
  }),
};

/**
 * The agent of Stagehand 3.7. Its points depend on the model's vendor, so they name no target.
 * Its `search` is left out, because a tool of that name more often sends a site's search form.
 */
const STAGEHAND_AGENT: Toolset = {
  ...each(OBSERVE, "ariaTree extract screenshot scroll wait think done"),
  ...each(NAVIGATE, "goto navback"),
  ...each(ACT, "act click clickAndHold dragAndDrop"),
  ...each(FILL, "fillForm fillFormVision"),
  keys: { ...ACT, variants: ["method", { press: press("value"), type: { ...TYPE, text: "value" } }] },
  type: { ...FILL, text: "text" },
};

/** Toolsets that share a name agree on its action, and differ only in their input fields. */
export const TOOLSETS: readonly Toolset[] = [
  PLAYWRIGHT_MCP,
  BROWSER_LOOP,
  ANTHROPIC_BROWSER,
  COMPUTER_USE,
  GEMINI,
  CHROME_DEVTOOLS_MCP,
  BROWSERBASE_MCP,
  STAGEHAND_AGENT,
];

export { Desk, default } from "captcha-gate/desk/worker";

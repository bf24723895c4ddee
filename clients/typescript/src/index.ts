export { Code, ConnectError } from "@connectrpc/connect";
export { Client } from "./client.js";
export type { AnswerOptions, ApproveOptions, AskOptions, CallOptions, UploadOptions, WatchOptions } from "./client.js";
export type { ClientOptions } from "./connection.js";

export * from "./gen/roundtable/v1/admin_service_pb.js";
export * from "./gen/roundtable/v1/approval_service_pb.js";
export * from "./gen/roundtable/v1/conversation_service_pb.js";
export * from "./gen/roundtable/v1/document_service_pb.js";
export * from "./gen/roundtable/v1/events_pb.js";
export * from "./gen/roundtable/v1/evidence_pb.js";
export * from "./gen/roundtable/v1/learning_pb.js";
export * from "./gen/roundtable/v1/learning_service_pb.js";
export * from "./gen/roundtable/v1/run_pb.js";
export * from "./gen/roundtable/v1/run_service_pb.js";

export { type AuditEvent, type AuditLog, type AuditLogOptions, openAuditLog } from './log.js';

export const taskPath = (key: string): string => `/tasks/${key}`;

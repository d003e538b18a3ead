import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

export default defineConfig(
    { ignores: ['build/', '.deps/', '**/dist/'] },
    js.configs.recommended,
    typescript.configs.recommendedTypeChecked,
    {
        languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
        // The type checker finds undefined names, in JavaScript too.
        rules: { 'no-undef': 'off' },
    },
);

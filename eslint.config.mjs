import js from '@eslint/js';
import vue from 'eslint-plugin-vue';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

export default defineConfig(
    { ignores: ['build/', '.deps/', '**/dist/', 'web/*/wasm/'] },
    js.configs.recommended,
    typescript.configs.recommendedTypeChecked,
    {
        languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
        // The type checker finds undefined names, in JavaScript too.
        rules: { 'no-undef': 'off' },
    },
    {
        files: ['**/*.vue'],
        // Without types, which only vue-tsc can work out for a component.
        extends: [typescript.configs.disableTypeChecked, vue.configs['flat/essential']],
        languageOptions: { parserOptions: { parser: typescript.parser } },
        rules: { 'vue/no-v-html': 'error' },
    },
    // Only `make bench` installs what these import, and it checks their types.
    { files: ['stress/bench/web/scenes/**'], extends: [typescript.configs.disableTypeChecked] },
    // These have types only once a script has copied them beside a game, and are checked there.
    {
        files: ['templates/**', 'scripts/manual/context/**', 'scripts/checks/apps/**'],
        extends: [typescript.configs.disableTypeChecked],
    },
);

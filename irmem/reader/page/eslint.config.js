import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    rules: {
      "no-undef": "off", // tsc checks names, and knows those of the browser and of Node
      "eqeqeq": "error",
      "prefer-const": "error",
      "max-len": ["error", 100],
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "html"].map((property) => ({
          property,
          message: "Text from a profile stays text.",
        })),
      ],
    },
  },
];

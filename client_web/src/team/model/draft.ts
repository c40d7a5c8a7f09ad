/** The provider's form as it is being filled in. */

import { computed, reactive, watch } from "vue";
import { language } from "../../stores/preferences";
import type { ModelState, Provider } from "./types";

export function useDraft(state: () => ModelState) {
  const first = state().choice?.provider ?? (language.value === "zh" ? "deepseek" : "claude");
  const draft = reactive(startFor(first));

  function startFor(provider: Provider) {
    const { choice, presets } = state();
    const [stored, preset] = [choice?.provider === provider ? choice : null, presets[provider]];
    const address = stored?.address ?? preset?.addresses[0] ?? "";
    const model = stored?.model ?? preset?.models[0] ?? "";
    return {
      provider,
      address,
      model,
      key: "",
      isReplacingKey: false,
      hasOwnAddress: !preset?.addresses.includes(address),
      hasOwnModel: !preset?.models.includes(model),
    };
  }

  // A key that was typed for one provider must not go to the next.
  watch([() => draft.provider, state], () => Object.assign(draft, startFor(draft.provider)));

  const hasStoredKey = computed(() => {
    const { choice } = state();
    return !!choice?.hasKey && choice.address === draft.address.trim();
  });
  const keepsKey = computed(() => hasStoredKey.value && !draft.isReplacingKey);

  const body = computed(() => {
    const { provider, address, model, key } = draft;
    return { provider, address, model, apiKey: keepsKey.value ? undefined : key };
  });

  /** Whether leaving now would lose something that was meant to be saved. */
  const isUnsaved = computed(() => {
    const start = startFor(draft.provider);
    const isSwitch = draft.provider === "none" && state().inForce !== null;
    return isSwitch || (["address", "model", "key"] as const).some((n) => draft[n] !== start[n]);
  });

  return { draft, body, hasStoredKey, keepsKey, isUnsaved };
}

<script setup lang="ts">
import { useRouter } from "vue-router";
import { api } from "../api";
import type { SetupState } from "./setup";

const router = useRouter();

/** Only in place of the console's home. A link to any screen, or to the desk, leads there. */
async function openIfDue(): Promise<void> {
  await router.isReady();
  const arrival = router.currentRoute.value;
  if (!arrival.redirectedFrom || !location.pathname.endsWith("/console")) return;
  const state = await api.get<SetupState>("setup").catch(() => null);
  if (state?.due && router.currentRoute.value.path === arrival.path) await router.replace("/setup");
}

void openIfDue();
</script>

<template>
  <span hidden />
</template>

<script setup lang="ts">
defineProps<{ label: string }>();
</script>

<template>
  <!-- Focusable, so that a keyboard can scroll it on a narrow screen. -->
  <div class="table" role="region" :aria-label="label" tabindex="0">
    <table>
      <slot />
    </table>
  </div>
</template>

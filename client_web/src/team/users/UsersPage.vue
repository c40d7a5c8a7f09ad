<script setup lang="ts">
import ScreenFrame from "../parts/ScreenFrame.vue";
import UserList from "./UserList.vue";
import { userWords as say } from "./words";
</script>

<template>
  <ScreenFrame :lead="say.lead"><UserList /></ScreenFrame>
</template>

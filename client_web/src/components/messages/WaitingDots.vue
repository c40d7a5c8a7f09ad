<template>
  <span class="dots"><i /><i /><i /></span>
</template>

<style scoped>
.dots {
  display: flex;
  align-items: center;
  gap: 4px;
  height: 1.55em;
}

.dots i {
  width: 7px;
  height: 7px;
  border-radius: 50%;
  background: var(--text-muted);
  animation: pulse 1.2s infinite;
}

.dots i:nth-child(2) {
  animation-delay: 0.15s;
}

.dots i:nth-child(3) {
  animation-delay: 0.3s;
}

@keyframes pulse {
  50% {
    opacity: 0.3;
  }
}
</style>

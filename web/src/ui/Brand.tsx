export function Brand() {
  return (
    <svg className="brand" viewBox="0 0 24 24" role="img" aria-label="Tickwise">
      <rect width="24" height="24" rx="6" />
      <path d="M6.500 12.500l4 4 7-8.500" />
    </svg>
  );
}

var g=n=>(...e)=>{try{return n(...e)}catch{return}},w=(n,e,t)=>{let r=g(e),s=()=>addEventListener(n,r,{capture:!0,signal:t}),o=new MutationObserver(s);o.observe(document,{childList:!0}),t?.addEventListener("abort",()=>o.disconnect()),s()};var j=Symbol.for("tactus"),G=globalThis;G[j]??={secrets:new WeakSet,secretNames:new Set};var m=G[j];var V=/password|one-time-code|\bcc-/i,q=/pass(w|c|ph|\b)|pwd|secret|recovery|cv[vc]|card\W*num|\b(otp|pin|cc|[mt]?fa\b)|(otp|pin|pw|csc|ssn)\b/i,Pe=/[ck]od[ei]|card|token|verif|secur|expir|digit/i,{secrets:D,secretNames:J}=m,O=(n,...e)=>e.flatMap(t=>n.getAttribute(t)||[]),N=n=>O(n,"name","id"),Y=n=>n.join().replace(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g," $& "),Te=n=>V.test(O(n,"type","autocomplete").join())||/disc|circle|square/.test(getComputedStyle(n).getPropertyValue("-webkit-text-security")),Le=n=>N(n).some(e=>J.has(e)),X=n=>{let e=Te(n);if(e)for(let t of N(n))J.add(t);return(e||Le(n))&&D.add(n),D.has(n)},Me=n=>{if(n.localName!=="input")return q.exec(Y(N(n)));let e=[...n.labels??[],...n.ariaLabelledByElements??[]],t=Y([O(n,"name","id","aria-label","placeholder","data-tactus-field"),e.map(r=>r.textContent)]);return q.exec(t)??Pe.exec(t)},Ae=n=>n.localName==="input"&&(n.inputMode==="numeric"||/^\W*(d|0-9)\b/.test(n.pattern)||n.maxLength>0&&n.maxLength<=8||n.offsetWidth<64),$=n=>X(n)||!!Me(n)||Ae(n),Ce=n=>n.localName==="tactus-keyboard",Z=()=>{if(m.watching)return;m.watching=!0;let n=new MutationObserver(g(t=>{for(let{target:r,oldValue:s}of t)V.test(s??"")&&D.add(r)})),e=t=>{n.observe(t,{subtree:!0,attributeFilter:["type","autocomplete"],attributeOldValue:!0});for(let r of t.querySelectorAll("input,textarea"))X(r);for(let{shadowRoot:r}of t.querySelectorAll("*"))r&&e(r)};e(document),w("DOMContentLoaded",()=>e(document)),w("pointerdown",t=>Ce(t.target)||e(document)),w("click",t=>t.detail||e(document))};var Q=`:host {
  --board: var(--tactus-board, light-dark(#e3e4ec, #1b1d27));
  --key: var(--tactus-key, light-dark(#fff, #383b4c));
  --ink: var(--tactus-ink, light-dark(#1c1d2b, #f1f0f7));
  --accent: var(--tactus-accent, light-dark(#3d3fc4, #a3a8ff));
  --muted: color-mix(in srgb, var(--board) 86%, var(--ink));
  display: block;
  padding: 5px 2px max(5px, env(safe-area-inset-bottom));
  background: var(--board);
  color: var(--ink);
  color-scheme: light dark;
  direction: ltr;
  font-family: system-ui, sans-serif;
}
:host([hidden]) {
  display: none;
}
.board {
  max-width: 44rem;
  margin: auto;
  touch-action: none;
  user-select: none;
  -webkit-user-select: none;
  -webkit-tap-highlight-color: transparent;
}
.row {
  display: flex;
  justify-content: center;
}

/* A button fills its cell, so that no touch falls between two keys. Its cap is drawn smaller. */
button {
  position: relative;
  display: grid;
  width: calc(var(--width) * 10%);
  height: var(--tactus-key-height, 54px);
  padding: 5px 2.5px;
  border: 0;
  background: none;
  color: inherit;
  font: inherit;
  font-size: 22px;
  cursor: pointer;
}
/* The margins of the short row belong to the keys beside them. */
[aria-label="a" i]::before,
[aria-label="l" i]::before {
  content: "";
  position: absolute;
  inset: 0 0 0 -50%;
}
[aria-label="l" i]::before {
  inset: 0 -50% 0 0;
}
span {
  display: grid;
  place-items: center;
  min-width: 0;
  border: 1px solid transparent;
  border-radius: 7px;
  background: var(--key);
  box-shadow: 0 1px 0 #0004;
  pointer-events: none;
}
svg {
  width: 24px;
  fill: none;
  stroke: currentColor;
  stroke-width: 1.7;
  stroke-linecap: round;
  stroke-linejoin: round;
}
:not(.type) > span {
  background: var(--muted);
  font-size: 14px;
  font-weight: 600;
}
.enter > span,
.locked > span {
  background: var(--accent);
  color: var(--board);
}
[aria-pressed="true"] svg {
  fill: currentColor;
}
.down > span {
  background: color-mix(in srgb, var(--accent) 35%, var(--key));
}
.preview::after {
  content: attr(aria-label);
  position: absolute;
  z-index: 1;
  inset: -52px 0 auto;
  border-radius: 10px;
  background: var(--key);
  box-shadow:
    0 0 0 1px #8884,
    0 3px 10px #0005;
  font-size: 32px;
  line-height: 54px;
  pointer-events: none;
}

:host([layout="pin"]) .board {
  max-width: 24rem;
}
:host([layout="pin"]) button {
  width: calc(100% / 3);
  height: var(--tactus-key-height, 64px);
  padding: 4px;
  font-size: 26px;
}
:host([layout="pin"]) span {
  border-radius: 12px;
}
`;var ee=new CSSStyleSheet;ee.replaceSync(Q);var x=class{element=y("div","board");#e;#t=new Map;#n=new Map;#r="off";constructor(e){this.#e=e,e.adoptedStyleSheets=[ee],e.append(this.element),this.element.setAttribute("role","group")}draw(e,t){this.#t.clear(),this.#n.clear(),this.#r="off";for(let[r,s]of Object.entries(e)){let o=y("div","layer");o.hidden=this.#n.size>0;for(let i of s)o.appendChild(y("div","row")).append(...i.map(a=>this.#o(a)));this.#n.set(r,o)}this.element.setAttribute("aria-label",t),this.element.replaceChildren(...this.#n.values())}capOf(e){return this.#t.get(e)}capAt({clientX:e,clientY:t}){return this.capOf(this.#e.elementFromPoint(e,t))}showLayer(e){for(let[t,r]of this.#n)r.hidden=t!==e;this.shift="off"}get shift(){return this.#r}set shift(e){if(e!==this.#r){this.#r=e;for(let t of this.#t.values())this.#s(t)}}textOf({text:e}){return this.#r==="off"?e:e.toUpperCase()}#o(e){let t=y("button",e.action);t.tabIndex=-1,t.style.setProperty("--width",String(e.width)),t.appendChild(y("span","")).append(e.icon?Ie(e.icon):"");let r={...e,button:t};return this.#t.set(t,r),this.#s(r),t}#s(e){let{button:t,name:r,caption:s,action:o}=e,i=this.textOf(e),a=o==="shift"&&this.#r==="locked";t.setAttribute("aria-label",a?"Caps lock":r??i),t.classList.toggle("locked",a),o==="shift"&&t.setAttribute("aria-pressed",String(this.#r!=="off")),e.icon||t.firstElementChild?.replaceChildren(s??i)}};function y(n,e){return Object.assign(document.createElement(n),{className:e})}function Ie(n){let e="http://www.w3.org/2000/svg",t=document.createElementNS(e,"svg");return t.setAttribute("viewBox","0 0 24 24"),t.appendChild(document.createElementNS(e,"path")).setAttribute("d",n),t}var Be=n=>!!n.editContext||n.isContentEditable&&n.matches("html,body,[contenteditable]")||n.matches?.("input,textarea")&&/^(text|search|email|url|tel|number|password)/.test(n.type),De=n=>n.hasAttribute?.("data-tactus-ignore"),te=n=>{let e=n[0];return!e||!Be(e)?"elsewhere":$(e)||n.some(De)?"private":e.readOnly?"elsewhere":"text"};var ne="input:read-write,textarea:read-write,[contenteditable]:not([contenteditable=false])",E=class{#e;#t;constructor(e){this.#e=e}get#n(){let e=this.#e.getAttribute("for");if(e)return this.#e.getRootNode().getElementById(e)??void 0;let t=document.activeElement;for(;t!==this.#e&&t?.shadowRoot?.activeElement;)t=t.shadowRoot.activeElement;return t!==this.#e&&(this.#t=t?.matches(ne)?t:void 0),this.#t}get ordinary(){let e=[];for(let t=this.#n;t;)e.push(t),t=t instanceof ShadowRoot?t.host:t.parentNode;return te(e)==="text"}leave(e){e instanceof HTMLElement&&e.matches(ne)&&(this.#t=e)}insert(e){this.#r("insertText",e)}backspace(){this.#r("delete")}enter(){let e=this.#n;e instanceof HTMLInputElement?e.form&&Ne(e.form):this.#r("insertLineBreak")}#r(e,t){let r=this.#n;r&&!r.matches(":focus")&&r.focus({preventScroll:!0}),r?.matches(":focus")&&Oe(r,()=>document.execCommand(e,!1,t))}};function Oe(n,e){let t=n.matches(":dir(rtl)")?-1:1,r=n.scrollHeight-n.scrollTop,s=n.scrollWidth-t*n.scrollLeft;e();let{selectionEnd:o,value:i}=n,a=i!==void 0&&o===i.length;n.scrollTop=n.scrollHeight-(a?0:r),n.scrollLeft=t*(n.scrollWidth-(a?0:s))}function Ne(n){let e=Array.from(n.elements).find(t=>t.type==="submit");e instanceof HTMLElement?e.click():n.requestSubmit()}var k=class{#e;#t;#n;#r;#o=new Map;#s=-1/0;#i=-1/0;constructor(e,t,r,s){this.#e=e,this.#t=t,this.#n=r,this.#r=s;let{element:o}=e;o.addEventListener("pointerdown",i=>this.#a(i)),o.addEventListener("pointermove",i=>this.#c(i)),o.addEventListener("pointerup",i=>this.#p(i)),o.addEventListener("pointercancel",({pointerId:i})=>this.#d(i)),o.addEventListener("click",i=>this.#f(i)),o.addEventListener("focusin",({relatedTarget:i})=>t.leave(i));for(let i of["touchstart","mousedown","contextmenu"])o.addEventListener(i,a=>a.cancelable&&a.preventDefault(),{passive:!1})}reset(){for(let e of this.#o.keys())this.#d(e)}#a(e){let t=this.#e.capAt(e);if(!t||e.button!==0)return;this.#d(e.pointerId);let r=t.button.getBoundingClientRect();e.isTrusted&&e.pointerType!=="touch"&&t.button.setPointerCapture(e.pointerId);for(let i of this.#o.values())this.#l(i,e);let s={cap:t,box:r,secret:this.#r()},o={...s,pending:!0};this.#o.set(e.pointerId,o),this.#n.down(e,s),re(o),t.action!=="type"&&t.action!=="enter"&&this.#l(o,e),t.action==="backspace"&&this.#u(e.pointerId,o,450)}#c(e){let t=this.#o.get(e.pointerId);if(!t)return;this.#n.move(e);let{left:r,right:s,top:o,bottom:i,width:a}=t.box,{clientX:c,clientY:d}=e;if(Math.max(r-c,c-s,o-d,d-i)<=.6*a/t.cap.width||(this.#n.cancel(e.pointerId),!t.pending))return;let p=this.#e.capAt(e);if(oe(t),p?.action!=="type"){t.pending=!1;return}Object.assign(t,{cap:p,box:p.button.getBoundingClientRect()}),re(t)}#p(e){let t=this.#o.get(e.pointerId);t&&(this.#s=e.timeStamp,!t.secret&&this.#r()?this.#n.cancel(e.pointerId):this.#n.up(e),this.#m(e.pointerId),this.#l(t,e))}#d(e){this.#n.cancel(e),this.#m(e)}#m(e){let t=this.#o.get(e);t&&(this.#o.delete(e),clearTimeout(t.repeat),oe(t),t.used&&this.#e.shift==="once"&&(this.#e.shift="off"))}#f(e){let t=this.#e.capOf(e.target);t&&Math.abs(e.timeStamp-this.#s)>100&&this.#h(t,e)}#u(e,t,r){t.repeat=setTimeout(()=>{this.#n.cancel(e),this.#u(e,t,60),this.#t.backspace()},r)}#l(e,t){e.pending&&(e.pending=!1,e.cap.button.classList.remove("preview"),this.#h(e.cap,t))}#h(e,{timeStamp:t}){let r=this.#e,s=this.#i;switch(this.#i=e.action==="shift"?t:-1/0,e.action){case"type":{this.#t.insert(r.textOf(e));let o=[...this.#o.values()].find(({cap:i})=>i.action==="shift");o?o.used=!0:r.shift==="once"&&(r.shift="off");break}case"shift":r.shift==="once"&&t-s<350?r.shift="locked":r.shift=r.shift==="off"?"once":"off";break;case"layer":r.showLayer(e.text);break;case"backspace":this.#t.backspace();break;case"enter":this.#t.enter()}}};function re({cap:n,secret:e}){n.button.classList.add("down"),n.action==="type"&&!n.name&&!e&&n.button.classList.add("preview")}function oe({cap:n}){n.button.classList.remove("down","preview")}var u=(n,e=1)=>Array.from(n,t=>({action:"type",text:t,width:e})),H=(n,e,t)=>({action:"layer",text:n,width:1.5,caption:e,name:t}),ae=n=>({action:"backspace",text:"",width:n,name:"Backspace",icon:"M9 5h11v14H9l-6-7zM11.5 9.5l5 5m0-5-5 5"}),ce=n=>({action:"enter",text:"",width:n,name:"Enter",icon:"M19 6v7H5m4-4-4 4 4 4"}),_e={action:"shift",text:"",width:1.5,name:"Shift",icon:"M12 4l8 8h-4v7H8v-7H4z"},He={action:"type",text:" ",width:5,name:"Space",caption:""},se=H("letters","ABC","Letters"),ie=H("numbers","?123","Numbers"),Ke=H("symbols","=\\<","More symbols"),_=(n,e,t)=>[[n,...u(e),ae(1.5)],[t,...u(","),He,...u("."),ce(1.5)]],de={letters:[u("qwertyuiop"),u("asdfghjkl"),..._(_e,"zxcvbnm",ie)],numbers:[u("1234567890"),u("@#$_&-+()/"),..._(Ke,`*"':;!?`,se)],symbols:[u("~`|\u2022\xA3\u20AC\xA5^\xB0="),u("{}[]<>\\%\xD7\xF7"),..._(ie,"\xA9\xAE\u2122\xA7\u2026\xA1\xBF",se)]},le={digits:[u("123"),u("456"),u("789"),[ae(1),...u("0"),ce(1)]]};function ue({isTrusted:n,pointerType:e,width:t}){return n&&e==="touch"&&t>=1}function v({width:n,height:e}){return n>1||e>1?(n+e)/2:0}function pe(n){let e=n.getCoalescedEvents?.();return e?.length?e:[n]}var S=class{#e=new Set;#t=[];replace(e){this.#e.clear(),this.#t=e}down(e,t){if(!(!this.#t.length||!ue(e))){this.#e.add(e.pointerId);for(let r of this.#t)r.down(e,t)}}move(e){if(!(!e.isTrusted||!this.#e.has(e.pointerId)))for(let t of this.#t)t.move(e)}up(e){if(e.isTrusted||this.cancel(e.pointerId),!!this.#e.delete(e.pointerId))for(let t of this.#t)t.up(e)}cancel(e){if(this.#e.delete(e))for(let t of this.#t)t.cancel(e)}};var ze="tactus-keyboard",K="vaults",h=class n{#e;#t;#n;constructor(e,{id:t,key:r}){this.#e=e,this.#t=t,this.#n=r}static async open(e){let t=await crypto.subtle.generateKey({name:"AES-GCM",length:256},!1,["encrypt","decrypt"]),r={id:crypto.randomUUID(),key:t},s=await P(e,(o,i)=>o??i.put(r,e));return new n(e,s??r)}static async erase(e){await P(e,(t,r)=>r.delete(e))}async read(){let{id:e,iv:t,sealed:r}=await P(this.#e)??{};if(!(e!==this.#t||!r))return new Uint8Array(await crypto.subtle.decrypt({name:"AES-GCM",iv:t},this.#n,r))}async write(e){let t=crypto.getRandomValues(new Uint8Array(12)),r=await crypto.subtle.encrypt({name:"AES-GCM",iv:t},this.#n,e);await P(this.#e,(s,o)=>{s?.id===this.#t&&o.put({...s,iv:t,sealed:r},this.#e)})}};async function P(n,e){let t=await new Promise((r,s)=>{let o=indexedDB.open(ze);o.onupgradeneeded=()=>o.result.createObjectStore(K),o.onsuccess=()=>r(o.result),o.onerror=()=>s(o.error)});return new Promise((r,s)=>{let o=t.transaction(K,e?"readwrite":"readonly"),i=o.objectStore(K),a=i.get(n);a.onsuccess=()=>e?.(a.result,i),o.oncomplete=()=>r(a.result),o.onabort=()=>s(o.error)}).finally(()=>t.close())}var We="tactus-keyboard",z;async function he(){z??=Ue().then(WebAssembly.compile);let n=await z.catch(r=>{throw z=void 0,r}),t=(await WebAssembly.instantiate(n,{wasi_snapshot_preview1:Fe(n,()=>t.memory.buffer)})).exports;return t._initialize(),{...t,buffer(r){let s=t.resize(r);return new Uint8Array(t.memory.buffer,s,r)}}}async function Ue(){let n=new URL("tactus-keyboard.wasm",import.meta.url);n.searchParams.set("v","sha256-/vLUQ6IwOapJJlQnxvTQ1/zvgQ1lh1S1RWO8tF+Vc1E=");let e=await caches.open(We),t=await e.match(n);if(t)return t.arrayBuffer();let r=await fetch(n,{integrity:"sha256-/vLUQ6IwOapJJlQnxvTQ1/zvgQ1lh1S1RWO8tF+Vc1E=",credentials:"omit",referrerPolicy:"origin"});for(let s of await e.keys())await e.delete(s);return await e.put(n,r.clone()),r.arrayBuffer()}function Fe(n,e){let o=WebAssembly.Module.imports(n).map(({name:a})=>[a,()=>8]),i=(a,c)=>{for(let d of[a,c])new DataView(e()).setUint32(d,0);return 0};return{...Object.fromEntries(o),args_sizes_get:i,args_get:()=>0,environ_sizes_get:i,environ_get:()=>0,clock_time_get(a,c,d){let l=a===0?Date.now():performance.timeOrigin+performance.now();return new DataView(e()).setBigUint64(d,BigInt(Math.round(l*1e6)),!0),0},random_get(a,c){return crypto.getRandomValues(new Uint8Array(e(),a,c)),0},poll_oneoff(a,c,d,l){return new DataView(e()).setUint32(l,0),0},sched_yield:()=>0,proc_exit(a){throw new Error(`tactus-keyboard: the model stopped with status ${a}`)}}}var je=50,Ge=500,me=["insufficient","learning","match","uncertain","mismatch"],T=class n{#e;#t;#n;#r=new Map;#o;#s=Promise.resolve();#i=!1;#a=!1;#c=0;constructor(e,t,r){this.#e=e,this.#t=t,this.#n=r,this.#o={learnt:this.learnt,flagged:this.flagged}}static async open(e,t,r){let[s,o]=await Promise.all([he(),h.open(e)]),i=await o.read()??[],a=s.buffer(i.length+t.byteLength);a.set(i),a.set(new Uint8Array(t),i.length);let c=new TextDecoder().decode(s.buffer(s.open(i.length)));if(c)throw new Error(`tactus-keyboard: ${c}`);return new n(s,o,r)}get learnt(){return this.#e.learnt()}get flagged(){return this.#e.flagged()!==0}down(e,{cap:t,box:r,secret:s}){let{pointerId:o,timeStamp:i,clientX:a,clientY:c,pressure:d}=e,l=this.#d(t.name??t.text),p=[o,i,a,c,d,v(e)];this.#e.down(...p,l,r.left,r.top,r.width,r.height,s)}move(e){for(let t of pe(e)){let{timeStamp:r,clientX:s,clientY:o,pressure:i}=t;this.#e.move(e.pointerId,r,s,o,i,v(t))}}up({pointerId:e,timeStamp:t,clientX:r,clientY:s}){let o=this.#e,i=me[o.up(e,t,r,s,0,0)]??me[0],a={verdict:i,score:o.score(),learnt:this.learnt},c=i==="mismatch"&&!this.#i;this.#i=i==="mismatch",c||a.learnt-this.#o.learnt>=je?this.#p():this.#a&&(clearTimeout(this.#c),this.#c=setTimeout(this.#p,Ge)),this.#n.judged(a),c&&this.#n.stranger(a)}cancel(e){this.#e.cancel(e)}tell(e){this.#e[e](),this.#i=!1;let t=this.flush();return e!=="confirm"&&(this.#a=e==="vouch"),t}flush(){let{learnt:e,flagged:t}=this;if(e===this.#o.learnt&&t===this.#o.flagged&&!this.#a)return this.#s;clearTimeout(this.#c),this.#o={learnt:e,flagged:t};let s=this.#e.buffer(this.#e.save()).slice(),o=this.#s.then(()=>this.#t.write(s));return this.#s=o.catch(()=>{this.#o={learnt:0,flagged:!t}}),o}#p=()=>{this.flush().catch(this.#n.failed)};#d(e){let t=this.#r.get(e);if(t===void 0){let r=new TextEncoder().encode(e);this.#e.buffer(r.length).set(r),t=this.#e.name(),this.#r.set(e,t)}return t}};var L=class{#e;#t=fe();#n=fe();#r=[];constructor(e){this.#e=e}down(e,t){t.secret||this.#r.push({...t,event:e})}move(){}up(e){let t=this.#o(e.pointerId);t&&(t.lift=e),this.cancel(e.pointerId)}cancel(e){let t=this.#o(e);this.#r=this.#r.filter(r=>r!==t);for(let r=this.#r[0];r?.lift;r=this.#r[0])this.#r.shift(),this.#e(this.#s(r,r.lift))}#o(e){return this.#r.find(({event:t,lift:r})=>t.pointerId===e&&!r)}#s({cap:e,box:t,event:r},s){return{cap:e,time:r.timeStamp,hold:s.timeStamp-r.timeStamp,x:(r.clientX-t.left)/t.width-.5,y:(r.clientY-t.top)/t.height-.5,pressure:this.#t(r.pressure),size:this.#n(v(r)),driftX:(s.clientX-r.clientX)/t.width,driftY:(s.clientY-r.clientY)/t.height}}};function fe(){let n=0,e=!1;return t=>t?(n||=t,e||=t!==n,e?f(t):null):null}function f(n){return Math.round(n*1e3)/1e3}function W(){let[n=0]=crypto.getRandomValues(new Uint32Array(1));return n/2**32}function M(n){return Math.floor(W()*n)}var qe=25,Ye=200,Ve=1e3,Je=1e4,Xe=[400,413,422],A=class n{#e;#t;#n;#r=[];#o=!1;constructor(e,t,r){this.#e=e,this.#t=t,this.#n=r}static async open(e,t){return new n(e,await h.open(e),t)}add({cap:e,x:t,y:r,hold:s,pressure:o,size:i,driftX:a,driftY:c}){let d={key:e.name??e.text,x:f(t),y:f(r),hold_ms:Math.round(s),pressure:o,size:i,drift_x:f(a),drift_y:f(c)};return this.#r.push(d)>=qe}close(){this.#o=!0}async flush(){let e=this.#r.splice(0);await navigator.locks.request(`tactus-keyboard ${this.#e}`,async()=>{let t=await this.#t.read(),r=t?JSON.parse(new TextDecoder().decode(t)):{waiting:[]},{waiting:s}=r;for(let o of e.slice(0,Ve-s.length))s.splice(M(s.length+1),0,o);s.length>=Ye&&(r.batch??=s.splice(0)),await this.#s(r),!(!r.batch||this.#o)&&await this.#i(r.batch)&&await this.#s({waiting:s})})}#s(e){return this.#t.write(new TextEncoder().encode(JSON.stringify(e)))}async#i(e){let{endpoint:t,token:r}=this.#n,s=await fetch(t,{method:"POST",body:JSON.stringify({token:r,presses:e}),credentials:"omit",referrerPolicy:"origin",signal:AbortSignal.timeout(Je)}).catch(()=>{});return s?.status===204||Xe.includes(s?.status??0)}};var be=1/16,$e=32;function C(n){return be*Math.floor(n/be+W())}function U(n,e){return Math.max(-e,Math.min(n,e))}function ge(){let n=[];return({cap:e,time:t,hold:r,x:s,y:o,pressure:i,size:a,driftX:c,driftY:d})=>{if(e.action==="shift"||e.action==="layer")return;let l=e.width===1?s:n[M(n.length)];if(l===void 0)return;e.width===1&&n.push(s)>$e&&n.shift();let p=[C(U(l,.5)),C(U(o,.5))],I=[C(U(c*e.width,1)),C(d)];m.recorder?.addTouch?.(t,r,[...p,i,a,...I])}}var R=(n,e)=>`${e}/${n}`;async function ye(n,e,t){let{account:r="",onDevice:s,send:o="touches",token:i="",endpoint:a}=n,{population:c=new ArrayBuffer(0)}=n,d=o==="presses";b(["touches","presses","nothing"].includes(o),"send must be touches, presses or nothing"),b(r||!(s||d),"onDevice and presses need an account"),b(c instanceof ArrayBuffer,"population must be an ArrayBuffer"),b(i||!d,"presses need a token"),b(isSecureContext||!(s||d),"onDevice and presses need a page served by https");let l={recorders:[]},p;if(o==="touches"&&(p=ge()),d){let I=a?new URL(a,document.baseURI):new URL("v1/presses",import.meta.url),B=await A.open(R(r,"presses"),{endpoint:I.href,token:i});p=Ee=>B.add(Ee)&&B.flush().catch(t.failed),l.pool=B}return p&&l.recorders.push(new L(p)),s&&(l.device=await T.open(R(r,e),c,t),l.recorders.push(l.device)),l}function ve(n){return h.erase(R(n,"presses"))}async function we(n){b(n,"erase needs an account");let e=["full","pin","presses"];await Promise.all(e.map(t=>h.erase(R(n,t))))}function b(n,e){if(!n)throw new TypeError(`tactus-keyboard: ${e}`)}var F=class extends HTMLElement{static observedAttributes=["layout"];#e=new x(this.attachShadow({mode:"open"}));#t=new E(this);#n=()=>this.#c==="pin"||!this.#t.ordinary;#r=new S;#o=new k(this.#e,this.#t,this.#r,this.#n);#s;#i;#a=Promise.resolve();constructor(){super(),this.#p()}start(e={}){this.#m();let t={...e};return this.#s=t,this.#u(async()=>{let r=await ye(t,this.#c,{judged:i=>this.#h("tactus-verdict",i),stranger:i=>this.#h("tactus-stranger",i),failed:this.#l});if(this.#s!==t)return;this.#i=r,this.#r.replace(r.recorders);let{flagged:s,learnt:o}=this;s&&this.#h("tactus-stranger",{verdict:"mismatch",score:0,learnt:o})})}async stop(){let{account:e,send:t}=this.#s??{};this.#i?.pool?.close(),this.#m(),await this.#u(async()=>{e&&t==="presses"&&await ve(e)})}async erase(e=this.#s?.account??""){this.stop().catch(this.#l),await this.#u(()=>we(e))}vouch(){return this.#f("vouch")}confirm(){return this.#f("confirm")}reset(){return this.#f("reset")}async flush(){await this.#a,await Promise.all([this.#i?.device?.flush(),this.#i?.pool?.flush()])}get learnt(){return this.#i?.device?.learnt??0}get flagged(){return this.#i?.device?.flagged??!1}connectedCallback(){document.addEventListener("visibilitychange",this.#d)}disconnectedCallback(){document.removeEventListener("visibilitychange",this.#d),this.#d()}attributeChangedCallback(e,t,r){t!==r&&(this.#p(),this.#s&&this.start(this.#s).catch(this.#l))}get#c(){return this.getAttribute("layout")==="pin"?"pin":"full"}#p(){this.#o.reset(),this.#c==="pin"?this.#e.draw(le,"PIN pad"):this.#e.draw(de,"Keyboard")}#d=()=>{this.isConnected&&!document.hidden||(this.#o.reset(),xe(this.#i).catch(this.#l))};#m(){let e=xe(this.#i).catch(this.#l);this.#r.replace([]),this.#s=this.#i=void 0,this.#u(()=>e)}#f(e){let t=async()=>this.#i?.device?.tell(e);return this.#i?t():this.#u(t)}#u(e){let t=this.#a.then(e);return this.#a=Promise.allSettled([t]),t}#l=e=>this.#h("tactus-error",e);#h(e,t){this.dispatchEvent(new CustomEvent(e,{detail:t,bubbles:!0,composed:!0}))}};async function xe(n){await Promise.all([n?.device?.tell("reset"),n?.pool?.flush()])}g(Z)();customElements.get("tactus-keyboard")||customElements.define("tactus-keyboard",F);export{F as TactusKeyboard};

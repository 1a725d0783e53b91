var g=n=>(...e)=>{try{return n(...e)}catch{return}},w=(n,e,t)=>{let r=g(e),o=()=>addEventListener(n,r,{capture:!0,signal:t}),s=new MutationObserver(o);s.observe(document,{childList:!0}),t?.addEventListener("abort",()=>s.disconnect()),o()};var q=Symbol.for("tactus"),Y=globalThis;Y[q]??={secrets:new WeakSet,secretNames:new Set};var m=Y[q];var X=/password|one-time-code|\bcc-/i,V=/pass(w|c|ph|\b)|pwd|secret|recovery|cv[vc]|card\W*num|\b(otp|pin|cc|[mt]?fa\b)|(otp|pin|pw|csc|ssn)\b/i,Me=/[ck]od[ei]|card|token|verif|secur|expir|digit/i,{secrets:D,secretNames:$}=m,N=(n,...e)=>e.flatMap(t=>n.getAttribute(t)||[]),_=n=>N(n,"name","id"),J=n=>n.join().replace(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g," $& "),Ae=n=>X.test(N(n,"type","autocomplete").join())||/disc|circle|square/.test(getComputedStyle(n).getPropertyValue("-webkit-text-security")),Ce=n=>_(n).some(e=>$.has(e)),Z=n=>{let e=Ae(n);if(e)for(let t of _(n))$.add(t);return(e||Ce(n))&&D.add(n),D.has(n)},Re=n=>{if(n.localName!=="input")return V.exec(J(_(n)));let e=[...n.labels??[],...n.ariaLabelledByElements??[]],t=J([N(n,"name","id","aria-label","placeholder","data-tactus-field"),e.map(r=>r.textContent)]);return V.exec(t)??Me.exec(t)},Ie=n=>n.localName==="input"&&(n.inputMode==="numeric"||/^\W*(d|0-9)\b/.test(n.pattern)||n.maxLength>0&&n.maxLength<=8||n.offsetWidth<64),B,Q=n=>((n!==B||!(n.value?.length>1))&&(B=Re(n)||Ie(n)?void 0:n),Z(n)||n!==B),Oe=n=>n.localName==="tactus-keyboard",ee=()=>{if(m.watching)return;m.watching=!0;let n=new MutationObserver(g(t=>{for(let{target:r,oldValue:o}of t)X.test(o??"")&&D.add(r)})),e=t=>{n.observe(t,{subtree:!0,attributeFilter:["type","autocomplete"],attributeOldValue:!0});for(let o of t.querySelectorAll("input,textarea"))Z(o);let r=document.createTreeWalker(t,1);for(;r.nextNode();){let{shadowRoot:o}=r.currentNode;o&&e(o)}};e(document),w("DOMContentLoaded",()=>e(document)),w("pointerdown",t=>Oe(t.target)||e(document)),w("click",t=>t.detail||e(document))};var te=`:host {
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
`;var ne=new CSSStyleSheet;ne.replaceSync(te);var x=class{element=y("div","board");#e;#t=new Map;#n=new Map;#r="off";constructor(e){this.#e=e,e.adoptedStyleSheets=[ne],e.append(this.element),this.element.setAttribute("role","group")}draw(e,t){this.#t.clear(),this.#n.clear(),this.#r="off";for(let[r,o]of Object.entries(e)){let s=y("div","layer");s.hidden=this.#n.size>0;for(let i of o)s.appendChild(y("div","row")).append(...i.map(a=>this.#o(a)));this.#n.set(r,s)}this.element.setAttribute("aria-label",t),this.element.replaceChildren(...this.#n.values())}capOf(e){return this.#t.get(e)}capAt({clientX:e,clientY:t}){return this.capOf(this.#e.elementFromPoint(e,t))}showLayer(e){for(let[t,r]of this.#n)r.hidden=t!==e;this.shift="off"}get shift(){return this.#r}set shift(e){if(e!==this.#r){this.#r=e;for(let t of this.#t.values())this.#s(t)}}textOf({text:e}){return this.#r==="off"?e:e.toUpperCase()}#o(e){let t=y("button",e.action);t.tabIndex=-1,t.style.setProperty("--width",String(e.width)),t.appendChild(y("span","")).append(e.icon?De(e.icon):"");let r={...e,button:t};return this.#t.set(t,r),this.#s(r),t}#s(e){let{button:t,name:r,caption:o,action:s}=e,i=this.textOf(e),a=s==="shift"&&this.#r==="locked";t.setAttribute("aria-label",a?"Caps lock":r??i),t.classList.toggle("locked",a),s==="shift"&&t.setAttribute("aria-pressed",String(this.#r!=="off")),e.icon||t.firstElementChild?.replaceChildren(o??i)}};function y(n,e){return Object.assign(document.createElement(n),{className:e})}function De(n){let e="http://www.w3.org/2000/svg",t=document.createElementNS(e,"svg");return t.setAttribute("viewBox","0 0 24 24"),t.appendChild(document.createElementNS(e,"path")).setAttribute("d",n),t}var Ne=n=>!!n.editContext||n.isContentEditable&&n.matches("html,body,[contenteditable]")||n.matches?.("input,textarea")&&/^(text|search|email|url|tel|number|password)/.test(n.type),_e=n=>n.hasAttribute?.("data-tactus-ignore"),re=n=>{let e=n[0];return!e||!Ne(e)?2:Q(e)||n.some(_e)?1:e.readOnly?2:0},H=n=>n?[n,...H(n instanceof ShadowRoot?n.host:n.parentNode)]:[];var oe="input:read-write,textarea:read-write,[contenteditable]:not([contenteditable=false])",E=class{#e;#t;constructor(e){this.#e=e}get#n(){let e=this.#e.getAttribute("for");if(e)return this.#e.getRootNode().getElementById(e)??void 0;let t=document.activeElement;for(;t!==this.#e&&t?.shadowRoot?.activeElement;)t=t.shadowRoot.activeElement;return t!==this.#e&&(this.#t=t?.matches(oe)?t:void 0),this.#t}get ordinary(){return re(H(this.#n))===0}leave(e){e instanceof HTMLElement&&e.matches(oe)&&(this.#t=e)}insert(e){this.#r("insertText",e)}backspace(){this.#r("delete")}enter(){let e=this.#n;e instanceof HTMLInputElement?e.form&&Ke(e.form):this.#r("insertLineBreak")}#r(e,t){let r=this.#n;r&&!r.matches(":focus")&&r.focus({preventScroll:!0}),r?.matches(":focus")&&He(r,()=>document.execCommand(e,!1,t))}};function He(n,e){let{selectionEnd:t,value:r}=n,o=r!==void 0&&t===r.length,s=n.matches(":dir(rtl)")?-1:1,i=o?0:n.scrollHeight-n.scrollTop,a=o?0:n.scrollWidth-s*n.scrollLeft;e(),n.scrollTo(s*(n.scrollWidth-a),n.scrollHeight-i)}function Ke(n){let e=Array.from(n.elements).find(t=>t.type==="submit");e instanceof HTMLElement?e.click():n.requestSubmit()}var k=class{#e;#t;#n;#r;#o=new Map;#s=-1/0;#i=-1/0;constructor(e,t,r,o){this.#e=e,this.#t=t,this.#n=r,this.#r=o;let{element:s}=e;s.addEventListener("pointerdown",i=>this.#c(i)),s.addEventListener("pointermove",i=>this.#u(i)),s.addEventListener("pointerup",i=>this.#d(i)),s.addEventListener("pointercancel",({pointerId:i})=>this.#a(i)),s.addEventListener("click",i=>this.#f(i)),s.addEventListener("focusin",({relatedTarget:i})=>t.leave(i));for(let i of["touchstart","mousedown","contextmenu"])s.addEventListener(i,a=>a.cancelable&&a.preventDefault(),{passive:!1})}reset(){for(let e of this.#o.keys())this.#a(e)}#c(e){let t=this.#e.capAt(e);if(!t||e.button!==0)return;this.#a(e.pointerId);let r=t.button.getBoundingClientRect();e.isTrusted&&e.pointerType!=="touch"&&t.button.setPointerCapture(e.pointerId);for(let i of this.#o.values())this.#l(i,e);let o={cap:t,box:r,secret:this.#r()},s={...o,pending:!0};this.#o.set(e.pointerId,s),this.#n.down(e,o),se(s),t.action!=="type"&&t.action!=="enter"&&this.#l(s,e),t.action==="backspace"&&this.#p(e.pointerId,s,450)}#u(e){let t=this.#o.get(e.pointerId);if(!t)return;this.#n.move(e);let{left:r,right:o,top:s,bottom:i,width:a}=t.box,{clientX:c,clientY:d}=e;if(Math.max(r-c,c-o,s-d,d-i)<=.6*a/t.cap.width||(this.#n.cancel(e.pointerId),!t.pending))return;let p=this.#e.capAt(e);if(ie(t),p?.action!=="type"){t.pending=!1;return}Object.assign(t,{cap:p,box:p.button.getBoundingClientRect()}),se(t)}#d(e){let t=this.#o.get(e.pointerId);t&&(this.#s=e.timeStamp,!t.secret&&this.#r()?this.#n.cancel(e.pointerId):this.#n.up(e),this.#h(e.pointerId),this.#l(t,e))}#a(e){this.#n.cancel(e),this.#h(e)}#h(e){let t=this.#o.get(e);t&&(this.#o.delete(e),clearTimeout(t.repeat),ie(t),t.used&&this.#e.shift==="once"&&(this.#e.shift="off"))}#f(e){let t=this.#e.capOf(e.target);t&&Math.abs(e.timeStamp-this.#s)>100&&this.#m(t,e)}#p(e,t,r){t.repeat=setTimeout(()=>{this.#n.cancel(e),this.#p(e,t,60),this.#t.backspace()},r)}#l(e,t){e.pending&&(e.pending=!1,e.cap.button.classList.remove("preview"),this.#m(e.cap,t))}#m(e,{timeStamp:t}){let r=this.#e,o=this.#i;switch(this.#i=e.action==="shift"?t:-1/0,e.action){case"type":{this.#t.insert(r.textOf(e));let s=[...this.#o.values()].find(({cap:i})=>i.action==="shift");s?s.used=!0:r.shift==="once"&&(r.shift="off");break}case"shift":r.shift==="once"&&t-o<350?r.shift="locked":r.shift=r.shift==="off"?"once":"off";break;case"layer":r.showLayer(e.text);break;case"backspace":this.#t.backspace();break;case"enter":this.#t.enter()}}};function se({cap:n,secret:e}){n.button.classList.add("down"),n.action==="type"&&!n.name&&!e&&n.button.classList.add("preview")}function ie({cap:n}){n.button.classList.remove("down","preview")}var u=(n,e=1)=>Array.from(n,t=>({action:"type",text:t,width:e})),W=(n,e,t)=>({action:"layer",text:n,width:1.5,caption:e,name:t}),de=n=>({action:"backspace",text:"",width:n,name:"Backspace",icon:"M9 5h11v14H9l-6-7zM11.5 9.5l5 5m0-5-5 5"}),le=n=>({action:"enter",text:"",width:n,name:"Enter",icon:"M19 6v7H5m4-4-4 4 4 4"}),We={action:"shift",text:"",width:1.5,name:"Shift",icon:"M12 4l8 8h-4v7H8v-7H4z"},ze={action:"type",text:" ",width:5,name:"Space",caption:""},ae=W("letters","ABC","Letters"),ce=W("numbers","?123","Numbers"),Fe=W("symbols","=\\<","More symbols"),K=(n,e,t)=>[[n,...u(e),de(1.5)],[t,...u(","),ze,...u("."),le(1.5)]],ue={letters:[u("qwertyuiop"),u("asdfghjkl"),...K(We,"zxcvbnm",ce)],numbers:[u("1234567890"),u("@#$_&-+()/"),...K(Fe,`*"':;!?`,ae)],symbols:[u("~`|\u2022\xA3\u20AC\xA5^\xB0="),u("{}[]<>\\%\xD7\xF7"),...K(ce,"\xA9\xAE\u2122\xA7\u2026\xA1\xBF",ae)]},pe={digits:[u("123"),u("456"),u("789"),[de(1),...u("0"),le(1)]]};function he({isTrusted:n,pointerType:e,width:t}){return n&&e==="touch"&&t>=1}function v({width:n,height:e}){return n>1||e>1?(n+e)/2:0}function me(n){let e=n.getCoalescedEvents?.();return e?.length?e:[n]}var S=class{#e=new Set;#t=[];replace(e){this.#e.clear(),this.#t=e}down(e,t){if(!(!this.#t.length||!he(e))){this.#e.add(e.pointerId);for(let r of this.#t)r.down(e,t)}}move(e){if(!(!e.isTrusted||!this.#e.has(e.pointerId)))for(let t of this.#t)t.move(e)}up(e){if(e.isTrusted||this.cancel(e.pointerId),!!this.#e.delete(e.pointerId))for(let t of this.#t)t.up(e)}cancel(e){if(this.#e.delete(e))for(let t of this.#t)t.cancel(e)}};var Ue="tactus-keyboard",z="vaults",h=class n{#e;#t;#n;constructor(e,{id:t,key:r}){this.#e=e,this.#t=t,this.#n=r}static async open(e){let t=await crypto.subtle.generateKey({name:"AES-GCM",length:256},!1,["encrypt","decrypt"]),r={id:crypto.randomUUID(),key:t},o=await P(e,(s,i)=>s??i.put(r,e));return new n(e,o??r)}static async erase(e){await P(e,(t,r)=>r.delete(e))}async read(){let{id:e,iv:t,sealed:r}=await P(this.#e)??{};if(!(e!==this.#t||!r))return new Uint8Array(await crypto.subtle.decrypt({name:"AES-GCM",iv:t},this.#n,r))}async write(e){let t=crypto.getRandomValues(new Uint8Array(12)),r=await crypto.subtle.encrypt({name:"AES-GCM",iv:t},this.#n,e);await P(this.#e,(o,s)=>{o?.id===this.#t&&s.put({...o,iv:t,sealed:r},this.#e)})}};async function P(n,e){let t=await new Promise((r,o)=>{let s=indexedDB.open(Ue);s.onupgradeneeded=()=>s.result.createObjectStore(z),s.onsuccess=()=>r(s.result),s.onerror=()=>o(s.error)});return new Promise((r,o)=>{let s=t.transaction(z,e?"readwrite":"readonly"),i=s.objectStore(z),a=i.get(n);a.onsuccess=()=>e?.(a.result,i),s.oncomplete=()=>r(a.result),s.onabort=()=>o(s.error)}).finally(()=>t.close())}var je="tactus-keyboard",F;async function fe(){F??=Ge().then(WebAssembly.compile);let n=await F.catch(r=>{throw F=void 0,r}),t=(await WebAssembly.instantiate(n,{wasi_snapshot_preview1:qe(n,()=>t.memory.buffer)})).exports;return t._initialize(),{...t,buffer(r){let o=t.resize(r);return new Uint8Array(t.memory.buffer,o,r)}}}async function Ge(){let n=new URL("tactus-keyboard.wasm",import.meta.url);n.searchParams.set("v","sha256-RbYg59awwMZemjJ64n++1tMd1k65o7do/9SmX/8aqEs=");let e=await caches.open(je),t=await e.match(n);if(t)return t.arrayBuffer();let r=await fetch(n,{integrity:"sha256-RbYg59awwMZemjJ64n++1tMd1k65o7do/9SmX/8aqEs=",credentials:"omit",referrerPolicy:"origin"});for(let o of await e.keys())await e.delete(o);return await e.put(n,r.clone()),r.arrayBuffer()}function qe(n,e){let s=WebAssembly.Module.imports(n).map(({name:a})=>[a,()=>8]),i=(a,c)=>{for(let d of[a,c])new DataView(e()).setUint32(d,0);return 0};return{...Object.fromEntries(s),args_sizes_get:i,args_get:()=>0,environ_sizes_get:i,environ_get:()=>0,clock_time_get(a,c,d){let l=a===0?Date.now():performance.timeOrigin+performance.now();return new DataView(e()).setBigUint64(d,BigInt(Math.round(l*1e6)),!0),0},random_get(a,c){return crypto.getRandomValues(new Uint8Array(e(),a,c)),0},poll_oneoff(a,c,d,l){return new DataView(e()).setUint32(l,0),0},sched_yield:()=>0,proc_exit(a){throw new Error(`tactus-keyboard: the model stopped with status ${a}`)}}}var be=500,ge=["insufficient","learning","match","uncertain","mismatch"],T=class n{#e;#t;#n;#r=new Map;#o;#s=Promise.resolve();#i=!1;#c=!1;#u=0;#d=0;constructor(e,t,r){this.#e=e,this.#t=t,this.#n=r,this.#o={learnt:this.learnt,flagged:this.flagged}}static async open(e,t,r){let[o,s]=await Promise.all([fe(),h.open(e)]),i=await s.read()??[],a=o.buffer(i.length+t.byteLength);a.set(i),a.set(new Uint8Array(t),i.length);let c=new TextDecoder().decode(o.buffer(o.open(i.length)));if(c)throw new Error(`tactus-keyboard: ${c}`);return new n(o,s,r)}get learnt(){return this.#e.learnt()}get flagged(){return this.#e.flagged()!==0}down(e,{cap:t,box:r,secret:o}){let{pointerId:s,timeStamp:i,clientX:a,clientY:c,pressure:d}=e,l=this.#h(t.name??t.text),p=[s,i,a,c,d,v(e)];this.#e.down(...p,l,r.left,r.top,r.width,r.height,o)}move(e){for(let t of me(e)){let{timeStamp:r,clientX:o,clientY:s,pressure:i}=t;this.#e.move(e.pointerId,r,o,s,i,v(t))}}up({pointerId:e,timeStamp:t,clientX:r,clientY:o}){let s=this.#e,i=ge[s.up(e,t,r,o,0,0)]??ge[0],a={verdict:i,score:s.score(),learnt:this.learnt},c=i==="mismatch"&&!this.#i;this.#i=i==="mismatch",c?this.flush().catch(this.#n.failed):this.#c&&(this.#u=performance.now()+be,this.#d||=setTimeout(this.#a,be)),this.#n.judged(a),c&&this.#n.stranger(a)}cancel(e){this.#e.cancel(e)}tell(e){this.#e[e](),this.#i=!1;let t=this.flush();return e!=="confirm"&&(this.#c=e==="vouch"),t}flush(){let{learnt:e,flagged:t}=this;if(e===this.#o.learnt&&t===this.#o.flagged&&!this.#c)return this.#s;clearTimeout(this.#d),this.#d=0,this.#o={learnt:e,flagged:t};let o=this.#e.buffer(this.#e.save()).slice(),s=this.#s.then(()=>this.#t.write(o));return this.#s=s.catch(()=>{this.#o={learnt:0,flagged:!t}}),s}#a=()=>{let e=this.#u-performance.now();this.#d=e>0?setTimeout(this.#a,e):0,e<=0&&this.flush().catch(this.#n.failed)};#h(e){let t=this.#r.get(e);if(t===void 0){let r=new TextEncoder().encode(e);this.#e.buffer(r.length).set(r),t=this.#e.name(),this.#r.set(e,t)}return t}};var L=class{#e;#t=ye();#n=ye();#r=[];constructor(e){this.#e=e}down(e,t){t.secret||this.#r.push({...t,event:e})}move(){}up(e){let t=this.#o(e.pointerId);t&&(t.lift=e),this.cancel(e.pointerId)}cancel(e){let t=this.#o(e);this.#r=this.#r.filter(r=>r!==t);for(let r=this.#r[0];r?.lift;r=this.#r[0])this.#r.shift(),this.#e(this.#s(r,r.lift))}#o(e){return this.#r.find(({event:t,lift:r})=>t.pointerId===e&&!r)}#s({cap:e,box:t,event:r},o){return{cap:e,time:r.timeStamp,hold:o.timeStamp-r.timeStamp,x:(r.clientX-t.left)/t.width-.5,y:(r.clientY-t.top)/t.height-.5,pressure:this.#t(r.pressure),size:this.#n(v(r)),driftX:(o.clientX-r.clientX)/t.width,driftY:(o.clientY-r.clientY)/t.height}}};function ye(){let n=0,e=!1;return t=>t?(n||=t,e||=t!==n,e?f(t):null):null}function f(n){return Math.round(n*1e3)/1e3}function U(){let[n=0]=crypto.getRandomValues(new Uint32Array(1));return n/2**32}function M(n){return Math.floor(U()*n)}var Ye=25,Ve=200,Je=1e3,Xe=1e4,$e=[400,413,422],A=class n{#e;#t;#n;#r=[];#o=!1;constructor(e,t,r){this.#e=e,this.#t=t,this.#n=r}static async open(e,t){return new n(e,await h.open(e),t)}add({cap:e,x:t,y:r,hold:o,pressure:s,size:i,driftX:a,driftY:c}){let d={key:e.name??e.text,x:f(t),y:f(r),hold_ms:Math.round(o),pressure:s,size:i,drift_x:f(a),drift_y:f(c)};return this.#r.push(d)>=Ye}close(){this.#o=!0}async flush(){let e=this.#r.splice(0);await navigator.locks.request(`tactus-keyboard ${this.#e}`,async()=>{let t=await this.#t.read(),r=t?JSON.parse(new TextDecoder().decode(t)):{waiting:[]},{waiting:o}=r;for(let s of e.slice(0,Je-o.length))o.splice(M(o.length+1),0,s);o.length>=Ve&&(r.batch??=o.splice(0)),await this.#s(r),!(!r.batch||this.#o)&&await this.#i(r.batch)&&await this.#s({waiting:o})})}#s(e){return this.#t.write(new TextEncoder().encode(JSON.stringify(e)))}async#i(e){let{endpoint:t,token:r}=this.#n,o=await fetch(t,{method:"POST",body:JSON.stringify({token:r,presses:e}),credentials:"omit",referrerPolicy:"origin",signal:AbortSignal.timeout(Xe)}).catch(()=>{});return o?.status===204||$e.includes(o?.status??0)}};var ve=1/16,Ze=32;function C(n){return ve*Math.floor(n/ve+U())}function j(n,e){return Math.max(-e,Math.min(n,e))}function we(){let n=[];return({cap:e,time:t,hold:r,x:o,y:s,pressure:i,size:a,driftX:c,driftY:d})=>{if(e.action==="shift"||e.action==="layer")return;let l=e.width===1?o:n[M(n.length)];if(l===void 0)return;e.width===1&&n.push(o)>Ze&&n.shift();let p=[C(j(l,.5)),C(j(s,.5))],I=[C(j(c*e.width,1)),C(d)];m.recorder?.addTouch?.(t,r,[...p,i,a,...I])}}var R=(n,e)=>`${e}/${n}`;async function xe(n,e,t){let{account:r="",onDevice:o,send:s="touches",token:i="",endpoint:a}=n,{population:c=new ArrayBuffer(0)}=n,d=s==="presses";b(["touches","presses","nothing"].includes(s),"send must be touches, presses or nothing"),b(r||!(o||d),"onDevice and presses need an account"),b(c instanceof ArrayBuffer,"population must be an ArrayBuffer"),b(i||!d,"presses need a token"),b(isSecureContext||!(o||d),"onDevice and presses need a page served by https");let l={recorders:[]},p;if(s==="touches"&&(p=we()),d){let I=a?new URL(a,document.baseURI):new URL("v1/presses",import.meta.url),O=await A.open(R(r,"presses"),{endpoint:I.href,token:i});p=Pe=>O.add(Pe)&&O.flush().catch(t.failed),l.pool=O}return p&&l.recorders.push(new L(p)),o&&(l.device=await T.open(R(r,e),c,t),l.recorders.push(l.device)),l}function Ee(n){return h.erase(R(n,"presses"))}async function ke(n){b(n,"erase needs an account");let e=["full","pin","presses"];await Promise.all(e.map(t=>h.erase(R(n,t))))}function b(n,e){if(!n)throw new TypeError(`tactus-keyboard: ${e}`)}var G=class extends HTMLElement{static observedAttributes=["layout"];#e=new x(this.attachShadow({mode:"open"}));#t=new E(this);#n=()=>this.#u==="pin"||!this.#t.ordinary;#r=new S;#o=new k(this.#e,this.#t,this.#r,this.#n);#s;#i;#c=Promise.resolve();constructor(){super(),this.#d()}start(e={}){this.#h();let t={...e};return this.#s=t,this.#p(async()=>{let r=await xe(t,this.#u,{judged:i=>this.#m("tactus-verdict",i),stranger:i=>this.#m("tactus-stranger",i),failed:this.#l});if(this.#s!==t)return;this.#i=r,this.#r.replace(r.recorders);let{flagged:o,learnt:s}=this;o&&this.#m("tactus-stranger",{verdict:"mismatch",score:0,learnt:s})})}async stop(){let{account:e,send:t}=this.#s??{};this.#i?.pool?.close(),this.#h(),await this.#p(async()=>{e&&t==="presses"&&await Ee(e)})}async erase(e=this.#s?.account??""){this.stop().catch(this.#l),await this.#p(()=>ke(e))}vouch(){return this.#f("vouch")}confirm(){return this.#f("confirm")}reset(){return this.#f("reset")}async flush(){await this.#c,await Promise.all([this.#i?.device?.flush(),this.#i?.pool?.flush()])}get learnt(){return this.#i?.device?.learnt??0}get flagged(){return this.#i?.device?.flagged??!1}connectedCallback(){document.addEventListener("visibilitychange",this.#a)}disconnectedCallback(){document.removeEventListener("visibilitychange",this.#a),this.#a()}attributeChangedCallback(e,t,r){t!==r&&(this.#d(),this.#s&&this.start(this.#s).catch(this.#l))}get#u(){return this.getAttribute("layout")==="pin"?"pin":"full"}#d(){this.#o.reset(),this.#u==="pin"?this.#e.draw(pe,"PIN pad"):this.#e.draw(ue,"Keyboard")}#a=()=>{this.isConnected&&!document.hidden||(this.#o.reset(),Se(this.#i).catch(this.#l))};#h(){let e=Se(this.#i).catch(this.#l);this.#r.replace([]),this.#s=this.#i=void 0,this.#p(()=>e)}#f(e){let t=async()=>this.#i?.device?.tell(e);return this.#i?t():this.#p(t)}#p(e){let t=this.#c.then(e);return this.#c=Promise.allSettled([t]),t}#l=e=>this.#m("tactus-error",e);#m(e,t){this.dispatchEvent(new CustomEvent(e,{detail:t,bubbles:!0,composed:!0}))}};async function Se(n){await Promise.all([n?.device?.tell("reset"),n?.pool?.flush()])}g(ee)();customElements.get("tactus-keyboard")||customElements.define("tactus-keyboard",G);export{G as TactusKeyboard};
